cli_sources += files(
  'network.c',
  'run.c',
  'testbed.c',
  'timeliness.c',
)

cli_sources += files(
  'agenda.c',
  'network.c',
  'run.c',
  'testbed.c',
  'timeliness.c',
)

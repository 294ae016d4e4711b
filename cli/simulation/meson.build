cli_sources += files(
  'cluster.c',
  'network.c',
  'run.c',
  'timeliness.c',
)

daemon_sources += files(
  'backlog.c',
  'credit.c',
  'node.c',
  'reporter.c',
  'slice.c',
)

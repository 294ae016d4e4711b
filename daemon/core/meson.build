daemon_sources += files(
  'credit.c',
  'node.c',
  'reporter.c',
  'slice.c',
)

daemon_sources += files(
  'node.c',
  'reporter.c',
  'slice.c',
)

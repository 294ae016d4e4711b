cli_sources += files(
  'arguments.c',
  'check.c',
  'describe.c',
  'init.c',
  'keygen.c',
)

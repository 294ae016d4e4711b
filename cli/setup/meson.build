cli_sources += files(
  'check.c',
  'describe.c',
  'init.c',
  'keygen.c',
)

unit_tests += files(
  'test_formats.c',
  'test_probe.c',
  'test_sources.c',
)

unit_tests += files(
  'test_config.c',
  'test_neighborhood.c',
  'test_scalar.c',
)

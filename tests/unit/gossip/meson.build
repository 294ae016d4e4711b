unit_tests += files(
  'test_generations.c',
  'test_mixture.c',
  'test_picture.c',
)

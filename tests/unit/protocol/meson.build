unit_tests += files(
  'test_timeline.c',
)

unit_tests += files(
  'test_measures.c',
  'test_prediction.c',
  'test_safe_zone.c',
  'test_witness.c',
)

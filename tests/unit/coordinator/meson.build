unit_tests += files(
  'test_incidents.c',
  'test_operators_cases.c',
  'test_store.c',
)

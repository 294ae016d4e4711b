unit_tests += files(
  'test_incidents.c',
  'test_operators_cases.c',
  'test_store.c',
)

# For tests/bench/coordinator.py.
executable('coordinator_burst', '../../bench/coordinator_burst.c', dependencies: cli, build_by_default: false)

unit_tests += files(
  'test_log.c',
  'test_query.c',
  'test_udp.c',
)

unit_tests += files(
  'test_announcement_wire.c',
  'test_endpoint.c',
  'test_timeline.c',
)

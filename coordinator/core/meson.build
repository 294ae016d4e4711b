coordinator_sources += files(
  'coordinator.c',
  'report.c',
  'resolution.c',
)

coordinator_sources += files(
  'attendance.c',
  'coordinator.c',
  'reception.c',
  'report.c',
  'resolution.c',
)

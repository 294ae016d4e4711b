daemon_sources += files(
  'station.c',
)

common_sources += files(
  'clock.c',
  'line_queue.c',
  'log.c',
  'printable.c',
)
common_libraries += dependency('threads')

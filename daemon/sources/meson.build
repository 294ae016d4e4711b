daemon_sources += files(
  'command.c',
  'csv.c',
  'file.c',
  'generator.c',
  'handover.c',
  'influx.c',
  'inlet.c',
  'lines.c',
  'message.c',
  'mosquitto_library.c',
  'mqtt.c',
  'pick.c',
  'poller.c',
  'probe.c',
  'routes.c',
  'sheet.c',
  'sources.c',
  'stdin.c',
  'stream.c',
  'subscriber.c',
  'tail.c',
  'trace.c',
  'worker.c',
)

# Only the header: the library is loaded when a source needs it.
daemon_libraries += mosquitto.partial_dependency(compile_args: true, includes: true)

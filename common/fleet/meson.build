common_sources += files(
  'coordinator_settings.c',
  'finish.c',
  'fleet.c',
  'gossip_settings.c',
  'input_settings.c',
  'timing.c',
)

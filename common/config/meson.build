common_sources += files(
  'coordinator_section.c',
  'document.c',
  'gossip_section.c',
  'monitor_rules.c',
  'neighborhood.c',
  'scalar.c',
  'value.c',
)

coordinator_sources += files('incident.c', 'incidents.c', 'sentence.c', 'signs.c')

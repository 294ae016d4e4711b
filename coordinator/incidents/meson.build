coordinator_sources += files('cases.c', 'closing.c', 'incident.c', 'incidents.c', 'raising.c', 'sentence.c', 'signs.c')

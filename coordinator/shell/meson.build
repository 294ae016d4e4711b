coordinator_sources += files('office.c', 'publisher.c')

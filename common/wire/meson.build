common_sources += files('arena.c', 'traffic.c')

common_sources += files('arena.c', 'endpoint.c', 'envelope.c', 'handshake.c', 'traffic.c')

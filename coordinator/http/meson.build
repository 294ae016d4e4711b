coordinator_sources += files('api.c', 'metrics.c', 'server.c', 'timelines.c', 'token.c')

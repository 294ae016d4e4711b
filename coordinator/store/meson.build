coordinator_sources += files('database.c', 'history.c', 'runs.c', 'store.c')

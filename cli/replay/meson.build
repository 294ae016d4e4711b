cli_sources += files('replay.c')

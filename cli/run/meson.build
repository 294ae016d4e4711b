cli_sources += files('up.c')

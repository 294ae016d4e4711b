cli_sources += files('network.c')

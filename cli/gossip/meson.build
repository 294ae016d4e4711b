cli_sources += files('gossip.c')

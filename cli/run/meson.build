cli_sources += files('child.c', 'live.c', 'relay.c', 'stage.c', 'up.c')

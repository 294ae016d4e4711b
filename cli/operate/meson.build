cli_sources += files('status.c', 'history.c', 'mute.c', 'test_alert.c')

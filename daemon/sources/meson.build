daemon_sources += files('probe.c')

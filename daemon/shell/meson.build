daemon_sources += files('startup_pages.c', 'station.c')

coordinator_sources += files()

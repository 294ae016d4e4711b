common_sources += files()

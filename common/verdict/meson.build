common_sources += files('timeline.c', 'verdict.c')

cli_sources += files('init.c', 'keygen.c', 'check.c')

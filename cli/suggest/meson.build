cli_sources += files('suggest.c')

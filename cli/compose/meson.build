cli_sources += files('compose.c')

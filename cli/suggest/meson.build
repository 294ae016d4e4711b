cli_sources += files('fleet_file.c', 'suggest.c')

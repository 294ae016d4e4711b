cli_sources += files('compose.c', 'compose_file.c', 'mounts.c')

cli_sources += files('doctor.c')

cli_sources += files('diagnosis.c', 'doctor.c')

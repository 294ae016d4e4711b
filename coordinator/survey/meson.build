coordinator_sources += files('findings.c', 'survey.c', 'wording.c')

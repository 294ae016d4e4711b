coordinator_sources += files(
  'casebook.c',
  'desk.c',
  'forms.c',
  'gallery.c',
  'ledger.c',
  'mutes.c',
  'outlook.c',
  'status.c',
  'verdict_log.c',
)

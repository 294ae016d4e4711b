cli_sources += files(
  'call.c',
  'columns.c',
  'history.c',
  'http_client.c',
  'mute.c',
  'node_view.c',
  'status.c',
  'status_text.c',
  'test_alert.c',
)
cli_libraries += libcsv

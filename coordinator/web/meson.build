page_files = files(
  'index.html',
)

coordinator_sources += custom_target('assets',
  input: page_files,
  output: 'assets.c',
  command: [import('python').find_installation(), files('embed.py'), '@OUTPUT@', '@INPUT@'])

page_files = files(
  'api.js',
  'icon.svg',
  'incidents.js',
  'index.html',
  'main.js',
  'map.js',
  'mixture.js',
  'nodes.js',
  'page.js',
  'placing.js',
  'sensors.js',
  'style.css',
  'traffic.js',
)
# From Debian's libjs-dygraphs. The copyright file is its notice, which the page links to.
dygraphs_files = files(
  '/usr/share/javascript/dygraphs/dygraph.min.js',
  '/usr/share/doc/libjs-dygraphs/copyright',
)

coordinator_sources += custom_target('assets',
  input: page_files + dygraphs_files,
  output: 'assets.c',
  command: [import('python').find_installation(), files('embed.py'), '@OUTPUT@', '@INPUT@'])

daemon_sources = []
daemon_libraries = [common, libcsv]

subdir('geometry')
subdir('monitor')
subdir('gossip')
subdir('core')
subdir('sources')
subdir('shell')

daemon = declare_dependency(
  link_with: static_library('daemon', daemon_sources, dependencies: daemon_libraries),
  dependencies: daemon_libraries)

coordinator_sources = []
coordinator_libraries = [common, sqlite, microhttpd, mosquitto]

subdir('survey')
subdir('core')
subdir('incidents')
subdir('store')
subdir('alerts')
subdir('desk')
subdir('web')
subdir('http')
subdir('shell')

coordinator = declare_dependency(
  link_with: static_library('coordinator', coordinator_sources, dependencies: coordinator_libraries),
  dependencies: coordinator_libraries)

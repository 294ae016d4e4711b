cli_sources = []
cli_libraries = [daemon, coordinator]

subdir('simulation')
subdir('recording')
subdir('replay')
subdir('gossip')
subdir('setup')
subdir('run')
subdir('operate')
subdir('suggest')
subdir('compose')
subdir('doctor')

cli = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: cli_libraries),
  dependencies: cli_libraries)

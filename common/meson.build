common_sources = []
common_libraries = [proto, libm, sodium, yaml, jansson, libuv]

subdir('base')
subdir('fleet')
subdir('config')
subdir('verdict')
subdir('wire')
subdir('mixture')
subdir('io')

common = declare_dependency(
  link_with: static_library('common', common_sources, dependencies: common_libraries),
  dependencies: common_libraries)

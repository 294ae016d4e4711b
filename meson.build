project('oddout', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DODDOUT_VERSION="@0@"'.format(meson.project_version()),
  # Fused multiply-add would let an ARM node and an x86 node predict different references.
  '-ffp-contract=off',
  '-fno-math-errno',
  cc.get_supported_arguments(
    '-Wconversion', '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
    '-Wundef', '-Wwrite-strings', '-Wno-missing-field-initializers'),
  language: 'c')

# Link-time optimization makes a simulation a fifth faster. The objects hold plain code too, for the tests'
# many programs to link quickly.
plain_link = []
if cc.get_id() == 'gcc' and not get_option('debug')
  add_project_arguments('-flto=auto', '-ffat-lto-objects', language: 'c')
  add_project_link_arguments('-flto=auto', '-ffp-contract=off', language: 'c')
  plain_link = ['-fno-lto']
endif

root = include_directories('.')
libm = cc.find_library('m')
libcsv = cc.find_library('csv')
libuv = dependency('libuv')
sodium = dependency('libsodium')
protobuf = dependency('libprotobuf-c')
yaml = dependency('yaml-0.1')
jansson = dependency('jansson')
sqlite = dependency('sqlite3')
microhttpd = dependency('libmicrohttpd')
mosquitto = dependency('libmosquitto')

# Each layer may use the ones above it in this list, and no others.
subdir('proto')
subdir('common')
subdir('daemon')
subdir('coordinator')
subdir('cli')

programs = [
  executable('oddout', 'cli/main.c', dependencies: cli, install: true),
  executable('oddout-node', 'daemon/main.c', dependencies: daemon, install: true),
  executable('oddout-coordinator', 'coordinator/main.c', dependencies: coordinator, install: true),
]

subdir('deploy')
subdir('tests')

# Each folder adds the files that it wants run. A file is one program with one suite.
unit_tests = []
subdir('protocol')
subdir('geometry')
subdir('gossip')
subdir('config')
subdir('sources')
subdir('recording')
subdir('coordinator')
subdir('io')

fs = import('fs')
test_main = static_library('test_main', 'main.c', include_directories: root, dependencies: check)
foreach source : unit_tests
  name = fs.stem(source)
  test(name, executable(name, source, link_with: test_main, dependencies: [cli, check]), timeout: 300)
endforeach

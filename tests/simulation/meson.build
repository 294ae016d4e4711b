trial = static_library('trial', 'check.c', 'oracle.c', 'trial.c', 'world.c', dependencies: [cli, check])
foreach name : ['test_random_faults']
  test(name, executable(name, name + '.c', link_with: [test_main, trial], dependencies: [cli, check]), timeout: 600)
endforeach

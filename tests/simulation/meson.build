simulations = ['test_random_faults', 'test_outages', 'test_reports', 'test_timeliness']
# A sanitizer's allocator keeps no statistics.
if get_option('b_sanitize') == 'none'
  simulations += 'test_year'
endif

trial = static_library('trial', 'check.c', 'oracle.c', 'trial.c', 'world.c', dependencies: [cli, check])
foreach name : simulations
  test(name, executable(name, name + '.c', link_with: [test_main, trial], dependencies: [cli, check]), timeout: 600)
endforeach

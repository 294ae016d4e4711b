check = dependency('check', required: false)
if check.found()
  check = declare_dependency(dependencies: check, link_args: plain_link)
  subdir('unit')
  subdir('simulation')
endif
subdir('bench')
subdir('fuzz')

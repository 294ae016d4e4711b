check = dependency('check', required: false)
if check.found()
  subdir('unit')
  subdir('simulation')
endif
subdir('bench')
subdir('fuzz')

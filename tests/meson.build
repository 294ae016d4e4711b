check = dependency('check', required: false)
if check.found()
  subdir('unit')
endif
subdir('bench')
subdir('fuzz')

shared_folder = get_option('datadir') / 'oddout'
install_subdir('demo', install_dir: shared_folder)
install_subdir('../config', install_dir: shared_folder / 'examples', strip_directory: true)
install_man('man/oddout.1', 'man/oddout-fleet.5', 'man/oddout-node.8', 'man/oddout-coordinator.8')

foreach unit : ['oddout-coordinator.service', 'oddout-node@.service']
  configure_file(
    input: 'systemd' / unit + '.in',
    output: unit,
    configuration: {
      'bindir': get_option('prefix') / get_option('bindir'),
      'common': import('fs').read('systemd/common.conf'),
    },
    install_dir: 'lib/systemd/system')
endforeach
install_data('systemd/oddout.conf', install_dir: 'lib/sysusers.d')

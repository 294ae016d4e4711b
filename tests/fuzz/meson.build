# tests/fuzz/run.sh builds and runs these. They link only in a build that is instrumented for libFuzzer.
fuzzing = files('episode.c', 'tamper.c', '../simulation/world.c')
fuzzing = static_library('fuzzing', fuzzing, dependencies: cli, build_by_default: false)

# Each with the functions whose place it takes.
fuzzers = {
  'datagram': ['node_receive', 'coordinator_receive'],
  'payload': ['envelope_seal'],
  'query': [],
  'fleet': [],
  'readings': [],
  'recording': [],
}
foreach name, wrapped : fuzzers
  flags = ['-fsanitize=fuzzer']
  foreach symbol : wrapped
    flags += '-Wl,--wrap=' + symbol
  endforeach
  executable('fuzz_' + name, 'fuzz_' + name + '.c',
    link_with: fuzzing, dependencies: cli, link_args: flags, build_by_default: false)
endforeach

common_sources += files(
  '../fleet/gossip_plan.c',
  'codec.c',
  'distill.c',
  'gaussian.c',
  'merge.c',
  'mixture.c',
  'pairing.c',
  'picture.c',
  'summary.c',
)

daemon_sources += files(
  'direction.c',
  'distance.c',
  'geometry.c',
  'jaccard.c',
  'norm.c',
  'prediction.c',
  'safe_zone.c',
  'trend.c',
)

cli_libraries += [libcsv, dependency('zlib'), cc.find_library('unistring')]
cli_sources += files(
  'cell.c',
  'decimals.c',
  'dictionary.c',
  'header.c',
  'number.c',
  'rows.c',
  'stamp.c',
  'table.c',
  'text_file.c',
  'vocabulary.c',
)

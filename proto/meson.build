protoc = find_program('protoc-c')

proto_code = []
proto_headers = []
foreach schema : ['session', 'monitor', 'report', 'gossip', 'query']
  generated = custom_target(schema,
    input: schema + '.proto',
    output: ['@BASENAME@.pb-c.c', '@BASENAME@.pb-c.h'],
    command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])
  proto_code += generated
  proto_headers += generated[1]
endforeach

proto = declare_dependency(
  # Generated code is not held to our warnings.
  link_with: static_library('proto', proto_code, dependencies: protobuf, c_args: '-w'),
  sources: proto_headers,
  include_directories: root,
  dependencies: protobuf)

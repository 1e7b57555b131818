stoa_protos(stoa_proto proto
  stoa/v1/admin.proto stoa/v1/calls.proto stoa/v1/host.proto stoa/v1/services.proto
  stoa/v1/tables.proto)

# Other folders include only endpoint.h, server.h and the two transports, which hide gRPC.
stoa_library(rpc
  PUBLIC stoa_auth stoa_coord stoa_descriptor stoa_protocol
  PRIVATE stoa_client stoa_proto StoaDep::grpc_reflection)

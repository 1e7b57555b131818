stoa_protos(stoa_hdfs_proto hdfs hdfs_wire.proto)

stoa_library(descriptor FILES file_errors.cc PUBLIC stoa_base)
stoa_library(fs
  PUBLIC stoa_descriptor
  PRIVATE stoa_hdfs_proto StoaDep::asio StoaDep::isal StoaDep::pugixml)

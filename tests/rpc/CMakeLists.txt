stoa_test(rpc PRIVATE stoa_rpc stoa_proto)

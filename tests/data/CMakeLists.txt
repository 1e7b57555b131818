stoa_protos(stoa_data_test_protos . order.proto)
stoa_test(data PRIVATE Stoa::testing stoa_data_test_protos)

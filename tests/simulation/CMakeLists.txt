stoa_test(simulation PRIVATE stoa_node stoa_catalog stoa_client)
# Unlike other tests, this one spends its time in its own code.
target_compile_options(simulation_test PRIVATE -O1)

stoa_test(model PRIVATE stoa_model)

stoa_test(engine PRIVATE stoa_engine)

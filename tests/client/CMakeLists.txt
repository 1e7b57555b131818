stoa_test(client PRIVATE stoa_client)

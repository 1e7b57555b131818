stoa_protos(http_test_proto . shop/shop.proto)
stoa_test(http PRIVATE stoa_test_web stoa_node http_test_proto)
stoa_embed(http_test stoa::apps::ShopAssets assets/index.html assets/shop.js assets/empty.txt)

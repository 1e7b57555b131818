stoa_library(apps
  PUBLIC stoa_api
  PRIVATE stoa_base stoa_node CLI11::CLI11 nlohmann_json::nlohmann_json StoaDep::gnutls
    StoaDep::grpc StoaDep::isal StoaDep::microhttpd StoaDep::uuid absl::synchronization)
stoa_embed(stoa_apps stoa::apps::http::LoginTemplate http/internal/login.html)
stoa_embed(stoa_apps stoa::apps::http::LoginAssets http/internal/login.css)
add_library(Stoa::apps ALIAS stoa_apps)

# Headers alone, so that only a project that has tests needs GoogleTest.
stoa_look_for(ignored GTest)
add_library(stoa_testing INTERFACE)
target_link_libraries(stoa_testing INTERFACE stoa_apps GTest::gtest GTest::gmock)
add_library(Stoa::testing ALIAS stoa_testing)

# The starter app is a project of its own.
file(GLOB starter_sources CONFIGURE_DEPENDS starter/*.cc)
get_property(sources TARGET stoa_apps PROPERTY SOURCES)
list(REMOVE_ITEM sources ${starter_sources})
set_property(TARGET stoa_apps PROPERTY SOURCES ${sources})

# The sink, and text.cc.
stoa_link(stoa_apps PRIVATE absl::flat_hash_map absl::random_random
  StoaDep::isal StoaDep::rdkafka StoaDep::utf8proc StoaDep::zlib)

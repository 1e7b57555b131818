stoa_library(test_web
  PUBLIC stoa_apps stoa_test_support
  PRIVATE stoa_node nlohmann_json::nlohmann_json StoaDep::curl StoaDep::grpc)
target_compile_options(stoa_test_web PRIVATE -O0)

stoa_library(adaggregator
  PUBLIC stoa_apps absl::flat_hash_map
  PRIVATE simdjson::simdjson nlohmann_json::nlohmann_json StoaDep::csv StoaDep::protobuf)
stoa_program(adaggregator PRIVATE stoa_adaggregator)

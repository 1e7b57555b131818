add_library(stoa_api INTERFACE)
target_include_directories(stoa_api INTERFACE include)
target_compile_features(stoa_api INTERFACE cxx_std_20)
stoa_link(stoa_api INTERFACE
  absl::any_invocable absl::int128 absl::span absl::status absl::statusor absl::str_format
  absl::strings absl::time)

# In layer order: a folder uses only those before it.
stoa_add_folders(base model fs coord engine protocol catalog client auth regionserver master rpc node console)

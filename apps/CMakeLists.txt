stoa_library(apps PUBLIC stoa_api PRIVATE stoa_base stoa_node CLI11::CLI11)
add_library(Stoa::apps ALIAS stoa_apps)

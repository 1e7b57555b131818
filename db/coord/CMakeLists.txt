stoa_library(coord PUBLIC stoa_base)

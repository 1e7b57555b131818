stoa_library(model PUBLIC stoa_base)

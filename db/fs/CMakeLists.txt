stoa_library(fs PUBLIC stoa_base)

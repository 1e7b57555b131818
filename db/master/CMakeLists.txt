stoa_library(master PUBLIC stoa_catalog)

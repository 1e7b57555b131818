stoa_library(regionserver PUBLIC stoa_catalog)

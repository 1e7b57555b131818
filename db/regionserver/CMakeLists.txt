stoa_library(regionserver PUBLIC stoa_catalog PRIVATE stoa_client)

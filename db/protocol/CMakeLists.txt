stoa_library(protocol PUBLIC stoa_model)

stoa_library(catalog PUBLIC stoa_coord stoa_engine stoa_protocol)

stoa_library(engine PUBLIC stoa_fs stoa_model)

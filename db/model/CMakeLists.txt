stoa_library(model PUBLIC stoa_base PRIVATE StoaDep::re2)

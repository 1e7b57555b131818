stoa_library(auth
  PUBLIC stoa_protocol
  PRIVATE stoa_client stoa_meta_rows StoaDep::sodium StoaDep::crypto)

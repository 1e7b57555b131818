stoa_library(client PUBLIC stoa_protocol PRIVATE stoa_meta_rows)

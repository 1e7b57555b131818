# Clients read meta too, and link neither the engine nor a file system.
stoa_library(meta_rows FILES locate.cc meta_rows.cc records.cc PUBLIC stoa_coord stoa_protocol)
stoa_library(catalog PUBLIC stoa_engine stoa_meta_rows)

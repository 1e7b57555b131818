stoa_library(engine PUBLIC stoa_fs stoa_model PRIVATE StoaDep::lz4 StoaDep::zstd StoaDep::snappy StoaDep::zlib)

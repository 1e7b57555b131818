pkg_check_modules(codecs REQUIRED IMPORTED_TARGET GLOBAL liblz4 libzstd snappy zlib)
stoa_library(engine PUBLIC stoa_fs stoa_model PRIVATE PkgConfig::codecs)

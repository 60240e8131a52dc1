pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd zlib)

add_library(ff_pack STATIC compression.c files.c pack.c unit.c)
target_link_libraries(ff_pack PUBLIC ff_proto PRIVATE PkgConfig::COMPRESSION)

add_library(ff_input STATIC capture.c file_name.c inputs.c load.c modules.c process.c)
target_link_libraries(ff_input PUBLIC ff_pack ff_mir ff_store)

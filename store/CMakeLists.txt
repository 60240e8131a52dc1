pkg_check_modules(STORE_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL lmdb libxxhash)

add_library(ff_store STATIC database.c fact.c history.c record.c store.c writer.c)
target_link_libraries(ff_store PUBLIC ff_proto PRIVATE PkgConfig::STORE_LIBRARIES)

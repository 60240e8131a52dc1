pkg_check_modules(STORE_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL lmdb libxxhash)

add_library(ff_store STATIC
    database.c
    eviction.c
    files.c
    history.c
    label_ranks.c
    label_read.c
    label_tables.c
    label_write.c
    pages.c
    quota.c
    record.c
    size.c
    store.c
    upkeep.c
    uses.c
    writer.c)
target_link_libraries(ff_store PUBLIC ff_proto PRIVATE PkgConfig::STORE_LIBRARIES)

add_suite(store
    SOURCES eviction_test.c fixture.c store_test.c upkeep_test.c
    LIBRARIES ff_store test_scratch PkgConfig::STORE_LIBRARIES)

add_library(test_scratch STATIC scratch.c)
target_link_libraries(test_scratch PUBLIC ff_proto)

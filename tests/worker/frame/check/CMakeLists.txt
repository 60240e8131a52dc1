add_suite(check
    SOURCES copies_test.c judge.c lanes_test.c locals_test.c offsets_test.c slots_test.c
    LIBRARIES ff_check ff_mir)

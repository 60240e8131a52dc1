add_suite(passes
    SOURCES cfg_test.c rewrite.c sgpr_spills_test.c slot_coloring_test.c stack_coloring_test.c
    LIBRARIES ff_passes ff_mir)

add_suite(mir
    SOURCES
        bad_input_test.c
        describe.c
        llc_test.c
        pair_test.c
        property_test.c
        read_test.c
        rewrite.c
        rewritten_test.c
        support.c
        write_test.c
    LIBRARIES ff_mir ff_passes)

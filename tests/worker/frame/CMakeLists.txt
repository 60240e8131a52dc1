add_suite(passes
    SOURCES cfg_test.c classes_test.c hosts_test.c joining_test.c large_frames_test.c
        local_lives_test.c offsets_test.c packer_test.c rewrite.c sgpr_spills_test.c slot_coloring_test.c
        stack_coloring_test.c
    LIBRARIES ff_passes ff_mir)
add_suite(pipeline
    SOURCES pipeline_test.c rewrite.c
    LIBRARIES ff_passes ff_mir ff_session ff_worker_loop test_scratch)

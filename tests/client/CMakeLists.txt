add_suite(labels
    SOURCES label_bodies_test.c label_faults_test.c label_test.c recording.c
    LIBRARIES ff_session test_scratch PkgConfig::STORE_LIBRARIES)

add_suite(proto SOURCES codec_test.c register_test.c LIBRARIES ff_proto)

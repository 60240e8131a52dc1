add_library(ff_session STATIC client.c label_reader.c label_writer.c labels.c session.c settings.c)
target_link_libraries(ff_session PUBLIC ff_broker PRIVATE ff_worker_loop ff_passes PkgConfig::BROKER_LIBRARIES)

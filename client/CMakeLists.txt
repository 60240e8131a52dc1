add_library(ff_session STATIC client.c label_call.c label_reader.c label_writer.c labels.c request.c session.c silence.c)
target_link_libraries(ff_session PUBLIC ff_broker ff_compile PRIVATE ff_worker_loop ff_passes)

add_library(ff_draft STATIC draft.c)
target_link_libraries(ff_draft PUBLIC ff_compile)

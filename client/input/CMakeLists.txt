add_library(ff_pack STATIC files.c pack.c parsed.c)
target_link_libraries(ff_pack PUBLIC ff_compression ff_draft)

add_library(ff_input STATIC capture.c file_name.c inputs.c load.c modules.c)
target_link_libraries(ff_input PUBLIC ff_pack ff_mir ff_session)

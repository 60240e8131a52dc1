add_library(ff_run STATIC batch.c hazard.c memo.c task.c)
target_link_libraries(ff_run PUBLIC ff_input ff_session PRIVATE xxhash)

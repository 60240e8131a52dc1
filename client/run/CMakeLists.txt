add_library(ff_run STATIC hazard.c in_order.c memo.c task.c)
target_link_libraries(ff_run PUBLIC ff_input ff_session PRIVATE xxhash)

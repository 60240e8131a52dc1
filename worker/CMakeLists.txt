# The job loop is a target apart from the passes, so that they know no socket.
add_library(ff_worker_loop STATIC worker.c)
target_link_libraries(ff_worker_loop PUBLIC ff_proto PRIVATE ff_broker)
add_library(ff_passes STATIC
    amdgpu/opcodes.c
    analysis/cfg.c
    analysis/figures.c
    analysis/groups.c
    analysis/lives.c
    analysis/local_lives.c
    analysis/rank.c
    analysis/reach.c
    analysis/slot_lives.c
    analysis/spills.c
    passes/alias_info.c
    passes/coloring.c
    passes/slot_coloring.c
    passes/stack_coloring.c
    pipeline.c)
target_link_libraries(ff_passes PUBLIC ff_proto)

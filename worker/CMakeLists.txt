add_subdirectory(compile)
add_subdirectory(frame)

# The job loop is a target apart from the passes, so that they know no socket.
add_library(ff_worker_loop STATIC worker.c)
target_link_libraries(ff_worker_loop PUBLIC ff_proto PRIVATE ff_broker)

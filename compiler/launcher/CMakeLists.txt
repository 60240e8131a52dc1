add_library(ff_counters STATIC counters.c)
target_include_directories(ff_counters PUBLIC ${PROJECT_SOURCE_DIR})

add_library(ff_launcher STATIC ir_file.c launch.c options.c steps.c)
target_link_libraries(ff_launcher PUBLIC ff_counters ff_units PRIVATE ff_draft ff_worker_loop)

add_executable(framefold-cc main.c)
target_link_libraries(framefold-cc PRIVATE ff_counters ff_folder)
set_target_properties(framefold-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(framefold-cc framefold)

add_library(framefold_library SHARED framefold.c)
target_compile_definitions(framefold_library PRIVATE FF_VERSION="${PROJECT_VERSION}")
target_link_libraries(framefold_library PRIVATE ff_run)
# GLib's and libzmq's threads may outlive a dlclose().
target_link_options(framefold_library PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(framefold_library PROPERTIES
    OUTPUT_NAME framefold
    VERSION ${PROJECT_VERSION}
    SOVERSION 0
    PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/framefold.h
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The test builds the example against the installed library; this keeps it under the linters.
add_library(example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/lookup_or_submit.c)
target_include_directories(example PRIVATE .)

pkg_check_modules(PROTO_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 libprotobuf-c nettle stb)
find_program(PROTOC_C protoc-c REQUIRED)

set(schemas compile.proto function.proto job.proto label.proto memo.proto pack.proto records.proto wire.proto)
set(generated_root ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_root})
foreach(schema ${schemas})
    cmake_path(GET schema STEM stem)
    set(stem ${generated_root}/proto/${stem}.pb-c)
    add_custom_command(
        OUTPUT ${stem}.c ${stem}.h
        COMMAND ${PROTOC_C} --c_out=${generated_root} -I${PROJECT_SOURCE_DIR} proto/${schema}
        DEPENDS ${schemas})
    list(APPEND generated ${stem}.c)
endforeach()

add_library(ff_proto STATIC
    ${generated}
    arena.c
    columns.c
    decode.c
    edits.c
    encode.c
    entry.c
    error.c
    function.c
    key.c
    measure.c
    miss.c
    recipe.c
    register.c
    result.c
    splice.c
    threads.c
    validate.c
    variables.c)
target_include_directories(ff_proto PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(ff_proto SYSTEM PUBLIC ${generated_root})
target_link_libraries(ff_proto PUBLIC PkgConfig::PROTO_LIBRARIES)

# A target of its own, since the plugin has no use for these libraries.
pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET GLOBAL libzstd zlib)
add_library(ff_compression STATIC compression.c)
target_link_libraries(ff_compression PUBLIC ff_proto PRIVATE PkgConfig::COMPRESSION)

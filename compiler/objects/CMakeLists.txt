pkg_check_modules(OBJECT_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libelf msgpack)
add_library(ff_objects STATIC
    bundle.c
    code_object.c
    contents.c
    elf_file.c
    expander.c
    metadata.c
    scan.c
    target_id.c
    tunings.c)
target_link_libraries(ff_objects PUBLIC ff_proto ff_passes PRIVATE PkgConfig::OBJECT_LIBRARIES PkgConfig::COMPRESSION)

pkg_check_modules(MIR_LIBRARIES REQUIRED IMPORTED_TARGET yaml-0.1 libxxhash)

add_library(ff_mir STATIC
    changes.c
    cursor.c
    documents.c
    edit_yaml.c
    encoding.c
    fields.c
    finished.c
    ir_values.c
    module.c
    pair.c
    print.c
    read.c
    read_body.c
    read_header.c
    read_instruction.c
    read_objects.c
    read_registers.c
    reader.c
    scan_access.c
    scan_instruction.c
    spelling.c
    stage.c
    text.c
    text_map.c
    tree.c
    uses.c
    variables.c
    write.c
    write_body.c
    write_debug.c
    write_header.c)
target_link_libraries(ff_mir PUBLIC ff_proto PRIVATE PkgConfig::MIR_LIBRARIES)

add_library(ff_why STATIC
    advice.c
    assembly.c
    calls.c
    from_built.c
    from_capture.c
    from_ir.c
    json.c
    limit.c
    text.c
    trials.c
    variables.c
    why.c
    words.c)
target_link_libraries(ff_why PUBLIC ff_mir ff_text PRIVATE ff_explain ff_passes)

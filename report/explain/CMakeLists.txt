find_library(IBERTY iberty REQUIRED)

add_library(ff_explain STATIC
    explanation.c
    json.c
    names.c
    places.c
    spans.c
    svg.c
    text.c)
target_link_libraries(ff_explain PUBLIC ff_proto PRIVATE ff_passes ff_text ${IBERTY})

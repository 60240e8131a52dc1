# Makes the string ff_page_css of page/page.css, and so on. An edit to the file runs CMake again.
foreach(extension css js)
    set(source page/page.${extension})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} bytes HEX)
    string(REGEX REPLACE ".." "'\\\\x\\0'," bytes ${bytes})
    file(CONFIGURE OUTPUT page_${extension}.c CONTENT "const char ff_page_${extension}[] = {${bytes} 0};\n")
    list(APPEND embedded ${CMAKE_CURRENT_BINARY_DIR}/page_${extension}.c)
endforeach()

add_library(ff_stats STATIC
    ${embedded}
    csv.c
    diff.c
    diff_gate.c
    diff_markdown.c
    diff_tables.c
    diff_text.c
    distribution.c
    export.c
    json.c
    matching.c
    page/diff_page.c
    page/histogram.c
    page/html.c
    page/html_table.c
    page/picture.c
    page/stats_page.c
    pairing.c
    prometheus.c
    ranking.c
    row.c
    sheet.c
    stats.c
    stats_tables.c
    stats_text.c
    words.c)
target_link_libraries(ff_stats PUBLIC ff_proto PRIVATE ff_explain ff_passes ff_text)

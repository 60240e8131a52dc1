pkg_check_modules(TEXT_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 jansson)

add_library(ff_text STATIC escape.c json.c)
target_link_libraries(ff_text PUBLIC ff_proto PkgConfig::TEXT_LIBRARIES)

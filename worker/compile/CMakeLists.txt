pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

add_library(ff_compile STATIC ability.c allowed.c compiler.c process.c)
target_link_libraries(ff_compile PUBLIC ff_proto PRIVATE PkgConfig::XXHASH)

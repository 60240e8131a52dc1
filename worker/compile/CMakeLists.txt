pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

# The launcher's outer process takes this alone.
add_library(ff_folder STATIC folder.c)
target_include_directories(ff_folder PUBLIC ${PROJECT_SOURCE_DIR})

add_library(ff_compile STATIC ability.c allowed.c assembly.c compiler.c process.c slots.c temporary.c)
target_link_libraries(ff_compile PUBLIC ff_folder ff_proto PRIVATE PkgConfig::XXHASH)

# Only the headers: the library is that of the user's compiler.
find_path(LLVM_C_INCLUDE_DIR llvm-c/Core.h PATHS /usr/lib/llvm-22/include /usr/lib/llvm-19/include REQUIRED)

add_library(ff_units STATIC build.c extract.c grouping.c llvm.c split.c symbols.c target.c variants.c)
target_include_directories(ff_units SYSTEM PRIVATE ${LLVM_C_INCLUDE_DIR})
target_link_libraries(ff_units PUBLIC ff_session ff_tuning)

# A sanitized library cannot be loaded into the stock compiler.
find_path(LLVM_22_INCLUDE_DIR llvm/Target/RegisterTargetPassConfigCallback.h
    PATHS /usr/lib/llvm-22/include NO_DEFAULT_PATH)
if(FRAMEFOLD_SANITIZE OR NOT LLVM_22_INCLUDE_DIR)
    message(STATUS "The LLVM plugin is not built: it needs llvm-22-dev, and no sanitizer")
    return()
endif()
enable_language(CXX)

add_library(ff_llvm_adapter STATIC passes.cpp)
set_target_properties(ff_llvm_adapter PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_compile_options(ff_llvm_adapter PRIVATE -fno-exceptions -fno-rtti -g1)
target_include_directories(ff_llvm_adapter SYSTEM PRIVATE ${LLVM_22_INCLUDE_DIR})
target_link_libraries(ff_llvm_adapter PRIVATE ff_proto)
# The host brings LLVM. With weak references the plugin loads into any version, and can say that it is wrong.
add_custom_command(TARGET ff_llvm_adapter POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=*llvm* --weaken-symbol=LLVM* $<TARGET_FILE:ff_llvm_adapter>
    VERBATIM)

add_library(framefold-llvm MODULE audit.c compilation.c connection.c module_name.c records.c rewrite.c settings.c)
set_target_properties(framefold-llvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(framefold-llvm PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ff_llvm_adapter> ff_check ff_pack ff_session)
target_link_options(framefold-llvm PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined LINKER:--as-needed)

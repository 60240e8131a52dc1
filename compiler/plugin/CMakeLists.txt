# A sanitized library cannot be loaded into the stock compiler.
find_path(LLVM_22_INCLUDE_DIR llvm/Target/RegisterTargetPassConfigCallback.h
    PATHS /usr/lib/llvm-22/include NO_DEFAULT_PATH)
if(FRAMEFOLD_SANITIZE OR NOT LLVM_22_INCLUDE_DIR)
    message(STATUS "The LLVM plugin is not built: it needs llvm-22-dev, and no sanitizer")
    return()
endif()
enable_language(CXX)

# The host brings LLVM, so neither library links it.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${LLVM_22_INCLUDE_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-g1>")
add_link_options(LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed
    LINKER:--gc-sections)

add_library(framefold-llvm-core MODULE
    child.c
    command_line.c
    compilation.c
    core.cpp
    link_output.c
    module_name.c
    records.c
    rewrite.c
    settings.c)
# Each shared library would add to every compilation's time, so the core takes what it needs from archives.
# It names ours by their files, since their targets bring the shared libraries along.
target_include_directories(framefold-llvm-core SYSTEM PRIVATE
    $<TARGET_PROPERTY:ff_proto,INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:PkgConfig::PROTO_LIBRARIES,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(framefold-llvm-core PRIVATE
    $<TARGET_FILE:ff_passes> $<TARGET_FILE:ff_check> $<TARGET_FILE:ff_proto>
    -l:libglib-2.0.a -l:libprotobuf-c.a -l:libstb.a iberty)
add_dependencies(framefold-llvm-core ff_passes ff_check ff_proto)
include(GNUInstallDirs)
file(RELATIVE_PATH programs_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(child.c PROPERTIES
    COMPILE_DEFINITIONS FF_PROGRAMS_FROM_LIBRARIES="${programs_from_libraries}")
target_link_options(framefold-llvm-core PRIVATE LINKER:-z,now) # what the host lacks shows when it is loaded

# With weak references to LLVM, the plugin loads into any version and can say that it is the wrong one.
add_library(ff_llvm_passes STATIC passes.cpp)
target_compile_definitions(ff_llvm_passes PRIVATE FF_CORE_FILE="libframefold-llvm-core.so")
add_custom_command(TARGET ff_llvm_passes POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=*llvm* $<TARGET_FILE:ff_llvm_passes>
    VERBATIM)

add_library(framefold-llvm MODULE command_line.c idle_warning.c settings.c)
target_link_libraries(framefold-llvm PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ff_llvm_passes> iberty)
target_link_options(framefold-llvm PRIVATE LINKER:--no-undefined)
add_dependencies(framefold-llvm framefold-llvm-core framefold)

cmake_minimum_required(VERSION 3.25)
project(framefold VERSION 0.1.0 LANGUAGES C)

option(FRAMEFOLD_TESTS "Build the tests (needs Criterion)" ON)
option(FRAMEFOLD_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Werror)
if(FRAMEFOLD_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)

add_subdirectory(proto)

if(FRAMEFOLD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

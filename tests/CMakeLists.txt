pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# Without these, Criterion lets leaks and undefined behaviour pass.
# The suites of one program share a timeout, since Criterion leaks if tests with different ones overlap.
set(test_environment ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=halt_on_error=1 G_SLICE=always-malloc)

# add_suite(NAME SOURCES file... LIBRARIES target...) makes one Criterion program.
function(add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES")
    add_executable(test_${name} ${suite_SOURCES})
    target_link_libraries(test_${name} PRIVATE ${suite_LIBRARIES} PkgConfig::CRITERION)
    target_compile_definitions(test_${name} PRIVATE FF_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 600)
endfunction()

add_test(NAME manual COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/manual.py)
add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_BINARY_DIR})

add_subdirectory(proto)
add_subdirectory(store)
add_subdirectory(broker)
add_subdirectory(e2e)
add_subdirectory(released)
add_subdirectory(worker/frame)
add_subdirectory(worker/frame/check)
add_subdirectory(client)
add_subdirectory(mir)
add_subdirectory(report)
add_subdirectory(oracle)
add_subdirectory(fuzz)
if(TARGET framefold-llvm)
    add_subdirectory(execute)
endif()

# Commit 92101cc is released: what it wrote can still be read, and what used it still works.
function(add_released_test name)
    add_test(NAME released_${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
    set_tests_properties(released_${name} PROPERTIES
        FIXTURES_REQUIRED captured
        ENVIRONMENT "FRAMEFOLD=$<TARGET_FILE:framefold>;CAPTURED=${PROJECT_BINARY_DIR}/tests/e2e/captured;${test_environment};${ARGN}"
        TIMEOUT 300)
endfunction()

add_released_test(formats)
add_released_test(commands)
if(TARGET framefold-llvm)
    add_released_test(plugin PLUGIN=$<TARGET_FILE:framefold-llvm>)
endif()

add_executable(released-example fixtures/lookup_or_submit.c)
target_include_directories(released-example PRIVATE fixtures)
target_link_libraries(released-example PRIVATE framefold_library)
add_released_test(library EXAMPLE=$<TARGET_FILE:released-example> LIBRARY=$<TARGET_FILE:framefold_library>)

# These two need git's history, and are skipped without it.
set(released ${CMAKE_CURRENT_BINARY_DIR}/92101cc)
add_test(NAME released_build COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build.sh ${released})
set_tests_properties(released_build PROPERTIES FIXTURES_SETUP released SKIP_RETURN_CODE 77 TIMEOUT 600)
add_released_test(fleet RELEASED=${released}/build/framefold)
set_tests_properties(released_fleet PROPERTIES FIXTURES_REQUIRED "captured;released" SKIP_RETURN_CODE 77)

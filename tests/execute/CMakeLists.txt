# clang-tidy needs a compile command. processes.py builds its own copy, so that `execute` needs no build folder.
add_library(fork-server MODULE EXCLUDE_FROM_ALL fork_server.c)

foreach(suite emulator faults portfolio lowering)
    add_test(NAME execute_${suite} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
endforeach()
set_tests_properties(execute_faults execute_portfolio PROPERTIES ENVIRONMENT PLUGIN=$<TARGET_FILE:framefold-llvm>)
set_tests_properties(execute_lowering PROPERTIES ENVIRONMENT FRAMEFOLD=$<TARGET_FILE:framefold>)
foreach(suite units comgr)
    add_test(NAME execute_${suite} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
    set_tests_properties(execute_${suite} PROPERTIES ENVIRONMENT LAUNCHER=$<TARGET_FILE:framefold-cc>)
endforeach()

# add_round(KIND FIRST END GPU...) judges the seeds from FIRST up to END.
function(add_round kind first end)
    add_test(NAME execute_${kind}
        COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/execute --plugin $<TARGET_FILE:framefold-llvm> --verify
            --kind ${kind} --seeds ${first} ${end} --mcpu ${ARGN})
    set_tests_properties(execute_${kind} PROPERTIES TIMEOUT 600)
endfunction()

add_round(opencl 100 111 gfx803 gfx90a gfx1030 gfx1100)
add_round(addresses 4 16 gfx908 gfx942 gfx1010 gfx1100)
add_round(pixel 0 16 gfx900 gfx1100 gfx1200)
add_round(whole-wave 0 13 gfx900 gfx1030 gfx1200)

add_test(NAME execute_options
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/portfolio --plugin $<TARGET_FILE:framefold-llvm> --seeds 0 2)

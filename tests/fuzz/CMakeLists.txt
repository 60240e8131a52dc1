option(FRAMEFOLD_LIBFUZZER "Link the fuzz targets with libFuzzer, as tools/fuzz does" OFF)

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE ff_mir ff_oracle ff_pack)

# add_fuzz_target(NAME MUTANTS count SOURCES file... LIBRARIES target...)
function(add_fuzz_target name)
    cmake_parse_arguments(PARSE_ARGV 1 target "" "MUTANTS" "SOURCES;LIBRARIES")
    add_executable(fuzz_${name} ${target_SOURCES})
    target_link_libraries(fuzz_${name} PRIVATE ${target_LIBRARIES})
    if(FRAMEFOLD_LIBFUZZER)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        return()
    endif()
    target_sources(fuzz_${name} PRIVATE replay.c)
    add_test(NAME fuzz_${name}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/replay.sh ${name} ${target_MUTANTS} ../e2e/captured)
    set_tests_properties(fuzz_${name} PROPERTIES
        FIXTURES_REQUIRED captured ENVIRONMENT "${test_environment}" TIMEOUT 300)
endfunction()

add_fuzz_target(mir MUTANTS 500 SOURCES mir_target.c mutate_text.c LIBRARIES ff_mir ff_passes ff_check)
add_fuzz_target(job MUTANTS 1000 SOURCES job_target.c mutate_function.c LIBRARIES ff_passes ff_check ff_pack)
add_fuzz_target(built MUTANTS 20000 SOURCES built_target.c LIBRARIES ff_objects)
add_fuzz_target(broker MUTANTS 300 SOURCES broker_target.c label_calls.c LIBRARIES ff_broker test_scratch)
add_fuzz_target(export MUTANTS 5000 SOURCES export_target.c LIBRARIES ff_stats)

# The example kernels are captured once, with both versions of LLVM, for all the scripts.
set(captured ${CMAKE_CURRENT_BINARY_DIR}/captured)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/kernels/*.cl)
foreach(version 19 22)
    add_test(NAME e2e_capture_${version}
        COMMAND ${PROJECT_SOURCE_DIR}/tools/capture --llvm ${version} -o ${captured}/llvm${version} ${kernels})
    set_tests_properties(e2e_capture_${version} PROPERTIES FIXTURES_SETUP captured)
endforeach()

# Every other script here is a test.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(TRANSFORM scripts REPLACE "[.]sh$" "")
list(REMOVE_ITEM scripts harness stores)
if(NOT TARGET framefold-llvm)
    list(FILTER scripts EXCLUDE REGEX ^plugin)
endif()
foreach(script ${scripts})
    add_test(NAME e2e_${script} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
    set_tests_properties(e2e_${script} PROPERTIES
        FIXTURES_REQUIRED captured
        ENVIRONMENT "FRAMEFOLD=$<TARGET_FILE:framefold>;CAPTURED=${captured};${test_environment}"
        TIMEOUT 300)
endforeach()
# The longest start first.
set_tests_properties(e2e_store_faults e2e_launcher e2e_why PROPERTIES COST 100)
set_property(TEST e2e_html e2e_label APPEND PROPERTY ENVIRONMENT "FILL_LABEL=$<TARGET_FILE:fill-label>")

add_executable(stopped-writer plugin/stopped_writer.c)
target_link_libraries(stopped-writer PRIVATE lmdb)
add_library(network-disk MODULE ../store/network_disk.c)
set_property(TEST e2e_store_faults APPEND PROPERTY ENVIRONMENT
    STOPPED_WRITER=$<TARGET_FILE:stopped-writer> NETWORK_DISK=$<TARGET_FILE:network-disk>)

add_executable(library-host library/host.c)
target_include_directories(library-host PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(library-host PRIVATE framefold_library PkgConfig::PROTO_LIBRARIES)
set_property(TEST e2e_surroundings APPEND PROPERTY ENVIRONMENT LIBRARY_HOST=$<TARGET_FILE:library-host>)

get_directory_property(client_flags LINK_OPTIONS)
list(JOIN client_flags " " client_flags)
set_property(TEST e2e_install APPEND PROPERTY ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} CLIENT_FLAGS=${client_flags})

add_executable(lying-worker launcher/lying_worker.c)
target_link_libraries(lying-worker PRIVATE ff_worker_loop ff_broker ff_compile)
set_property(TEST e2e_launcher_faults APPEND PROPERTY ENVIRONMENT LYING_WORKER=$<TARGET_FILE:lying-worker>)

if(TARGET framefold-llvm)
    set_property(TEST e2e_plugin e2e_plugin_builds e2e_plugin_faults e2e_plugin_gate e2e_plugin_links
        e2e_launcher e2e_launcher_faults e2e_tuning
        APPEND PROPERTY ENVIRONMENT
        PLUGIN=$<TARGET_FILE:framefold-llvm>)
    add_executable(dying-worker plugin/dying_worker.c)
    target_link_libraries(dying-worker PRIVATE ff_worker_loop ff_broker)
    set_property(TEST e2e_plugin_faults APPEND PROPERTY ENVIRONMENT
        DYING_WORKER=$<TARGET_FILE:dying-worker> STOPPED_WRITER=$<TARGET_FILE:stopped-writer>)
endif()

add_executable(framefold
    command_broker.c
    command_cache.c
    command_cc.c
    command_check.c
    command_compile.c
    command_diff.c
    command_explain.c
    command_export.c
    command_import.c
    command_keygen.c
    command_label.c
    command_pack.c
    command_record.c
    command_run.c
    command_scan.c
    command_stats.c
    command_status.c
    command_why.c
    command_worker.c
    comparison.c
    crashes.c
    file_pairs.c
    kernel_output.c
    label_report.c
    main.c
    options.c
    own_plugin.c
    place.c
    progress.c
    reading.c
    recipe_flags.c
    report.c
    scan_table.c
    signals.c
    source.c
    summary.c
    text.c
    tuning_settings.c
    why_try.c)
include(GNUInstallDirs)
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(own_plugin.c PROPERTIES
    COMPILE_DEFINITIONS FF_LIBRARIES_FROM_PROGRAMS="${libraries_from_programs}")
target_compile_definitions(framefold PRIVATE FF_VERSION="${PROJECT_VERSION}")
target_link_libraries(framefold PRIVATE ff_launcher ff_objects ff_stats ff_why ff_explain ff_run ff_broker ff_worker_loop ff_passes ff_check ff_text)
set_target_properties(framefold PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(framefold
    command_broker.c
    command_cache.c
    command_check.c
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
    file_pairs.c
    json.c
    label_report.c
    main.c
    options.c
    place.c
    progress.c
    reading.c
    recipe_flags.c
    report.c
    scan_table.c
    signals.c
    source.c
    store_guard.c
    summary.c
    text.c)
target_compile_definitions(framefold PRIVATE FF_VERSION="${PROJECT_VERSION}")
target_link_libraries(framefold PRIVATE ff_objects ff_stats ff_why ff_explain ff_run ff_broker ff_worker_loop ff_passes ff_check ff_text)
set_target_properties(framefold PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

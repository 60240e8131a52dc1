add_executable(time-passes time_passes.c)
target_link_libraries(time-passes PRIVATE ff_mir ff_passes)

add_executable(fill-label fill_label.c)
target_link_libraries(fill-label PRIVATE ff_session)

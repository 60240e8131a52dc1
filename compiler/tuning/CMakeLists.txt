add_library(ff_tuning STATIC portfolio.c search.c trials.c tuning.c)
target_link_libraries(ff_tuning PUBLIC ff_compile PRIVATE ff_objects)

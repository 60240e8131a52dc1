add_suite(stats SOURCES diff_test.c entries.c measure_test.c parts_test.c stats_test.c LIBRARIES ff_stats ff_text)

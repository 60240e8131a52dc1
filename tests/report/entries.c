#include "tests/report/entries.h"

#include <criterion/criterion.h>

ff_entry_t entry(const char *function, ff_stage_t stage, uint64_t frame) {
    return (ff_entry_t){
        .module = "module",
        .corpus = "corpus",
        .function = function,
        .gpu = "gfx1030",
        .stage = stage,
        .wave_size = 32,
        .figures = {.frame_before = 2 * frame, .frame_after = frame, .frame_bound = frame},
    };
}

ff_entry_t kernel(const char *function, uint64_t scratch, uint64_t vgprs, uint64_t occupancy) {
    ff_entry_t result = entry(function, FF_STAGE_FINAL, 0);
    result.gpu = "gfx90a:xnack-";
    result.wave_size = 64;
    ff_entry_set(&result, FF_MEASURE_VGPRS, vgprs);
    ff_entry_set(&result, FF_MEASURE_OCCUPANCY, occupancy);
    return with_scratch(result, scratch);
}

ff_entry_t failed(const char *function, ff_stage_t stage) {
    ff_entry_t result = entry(function, stage, 0);
    result.failed = true;
    return result;
}

ff_entry_t with_scratch(ff_entry_t entry, uint64_t scratch) {
    ff_entry_set(&entry, FF_MEASURE_SCRATCH, scratch);
    return entry;
}

ff_entry_t in_corpus(ff_entry_t entry, const char *corpus, uint8_t key) {
    entry.corpus = corpus;
    entry.key.bytes[0] = key;
    return entry;
}

void add_to_stats(ff_stats_t *stats, const ff_entry_t *entries, size_t count) {
    g_auto(ff_rows_t) rows = {.has_stage = stats->query.has_stage, .stage = stats->query.stage};
    ff_rows_set(&rows, entries, count);
    ff_stats_add(stats, rows.rows);
}

void add_to_diff(ff_diff_t *diff, const ff_entry_t *a, size_t a_count, const ff_entry_t *b, size_t b_count) {
    g_auto(ff_rows_t) old = {0};
    g_auto(ff_rows_t) new = {0};
    ff_rows_set(&old, a, a_count);
    ff_rows_set(&new, b, b_count);
    ff_row_pair_t *pairs = NULL;
    ff_pair_rows(old.rows, new.rows, &pairs);
    ff_diff_add(diff, pairs);
    arrfree(pairs);
}

void expect_to_hold(GString *report, const char *text) {
    g_autoptr(GString) owned = report;
    cr_expect_not_null(strstr(owned->str, text), "no '%s' in:\n%s", text, owned->str);
}

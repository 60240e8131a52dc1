#include "tests/report/entries.h"

#include <criterion/criterion.h>

Test(stats, a_function_counts_once_at_the_latest_stage_that_succeeded) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &(ff_query_t){.top = 10});
    add_to_stats(stats, ENTRIES(entry("all", FF_STAGE_LOCALS, 1000), entry("all", FF_STAGE_VGPR_SPILLS, 1)));
    add_to_stats(stats, ENTRIES(entry("early", FF_STAGE_LOCALS, 20)));
    add_to_stats(stats, ENTRIES(entry("late", FF_STAGE_COPIES, 300), failed("late", FF_STAGE_VGPR_SPILLS)));
    add_to_stats(stats, ENTRIES(failed("never", FF_STAGE_LOCALS)));
    ff_stats_finish(stats);
    cr_expect_eq(stats->latest.functions, 3);
    cr_expect_eq(stats->latest.values[FF_MEASURE_FRAME_AFTER], 321);
    cr_expect_eq(stats->stages[0].values[FF_MEASURE_FRAME_AFTER], 1020);
    cr_expect_eq(stats->lists[FF_LIST_FAILED].count, 2);
    cr_expect_str_eq(stats->lists[FF_LIST_FRAMES].items->row.entry->function, "late");
    cr_expect_str_eq(stats->lists[FF_LIST_SAVINGS].items->row.entry->function, "all");
}

Test(stats, functions_of_one_name_in_two_corpora_are_two) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &(ff_query_t){0});
    add_to_stats(stats, ENTRIES(in_corpus(entry("f", FF_STAGE_LOCALS, 8), "x", 1),
                                in_corpus(entry("f", FF_STAGE_LOCALS, 16), "y", 2)));
    cr_expect_eq(stats->latest.functions, 2);
    cr_expect_eq(stats->latest.values[FF_MEASURE_FRAME_AFTER], 24);
}

Test(stats, a_wave_takes_whole_granules_of_its_gpu) {
    const struct {
        const char *gpu;
        uint32_t lanes;
        int64_t bytes;
    } cases[] = {{"gfx1030", 32, 2048},
                 {"gfx1100", 32, 1280},
                 {"gfx900", 64, 3072},
                 {"", 32, FF_UNKNOWN},
                 {"gfx900", 0, FF_UNKNOWN}};
    g_auto(ff_rows_t) rows = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ff_entry_t each = entry("f", FF_STAGE_LOCALS, 36);
        each.gpu = cases[i].gpu;
        each.wave_size = cases[i].lanes;
        ff_rows_set(&rows, &each, 1);
        cr_expect_eq(rows.rows->values[FF_MEASURE_WAVE_AFTER], cases[i].bytes, "case %zu", i);
    }
}

Test(stats, final_scratch_counts_once_and_is_held_to_the_budget) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &(ff_query_t){.top = 10, .has_gate = true, .gate = 100});
    add_to_stats(stats, ENTRIES(with_scratch(entry("caller", FF_STAGE_LOCALS, 8), 104),
                                entry("caller", FF_STAGE_VGPR_SPILLS, 8)));
    add_to_stats(stats, ENTRIES(entry("callee", FF_STAGE_VGPR_SPILLS, 96)));
    ff_stats_finish(stats);
    cr_expect_not(ff_stats_within_budget(stats));
    expect_to_hold(ff_stats_text(stats),
                   "final scratch  104 bytes per lane and 4096 per wave, in 1 kernel\n");
    expect_to_hold(ff_stats_verdict(stats),
                   "104  final scratch  vgpr-spills  gfx1030  module  caller\n\nFAILED: 1 ");
    expect_to_hold(ff_stats_json(stats), "\"scratch\":104,\"wave_scratch\":4096,");
    expect_to_hold(ff_stats_json(stats), "\"with_frame\":2,");
    expect_to_hold(ff_stats_prometheus(stats), "\nframefold_scratch_bytes{label=\"a\"} 104\n");
    expect_to_hold(ff_stats_page(stats, NULL), "kernels: 1 of 65 to 128 bytes");
}

Test(stats, a_function_that_failed_is_not_within_a_budget) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &(ff_query_t){.top = 10, .has_gate = true, .gate = 100});
    add_to_stats(stats, ENTRIES(failed("f", FF_STAGE_LOCALS)));
    ff_stats_finish(stats);
    cr_expect_not(ff_stats_within_budget(stats));
    expect_to_hold(ff_stats_verdict(stats), "1 record failed and cannot be judged");
    expect_to_hold(ff_stats_json(stats), "\"functions\":0,");
}

Test(stats, a_page_cuts_long_names_and_says_what_it_cannot_draw) {
    g_autofree char *name = g_strnfill(1 << 19, 'x');
    ff_entry_t large = entry(name, FF_STAGE_LOCALS, 8);
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &(ff_query_t){.top = 10, .page_rows = 10});
    add_to_stats(stats, &large, 1);
    ff_stats_finish(stats);
    g_autoptr(GBytes) body = g_bytes_new_static("\xff", 1);
    ff_picture_t *pictures = NULL;
    arrput(pictures, ((ff_picture_t){&large, body, ff_recipe_default(), NULL}));
    GString *page = ff_stats_page(stats, pictures);
    cr_expect_lt(page->len, 50000);
    expect_to_hold(page, "This frame cannot be drawn: ");
    arrfree(pictures);
}

#include "tests/report/entries.h"

#include <criterion/criterion.h>

static const ff_query_t gated = {.top = 10, .has_gate = true, .gate = 0};

static ff_entry_t local(const char *corpus, uint8_t key, uint64_t frame) {
    return in_corpus(entry("f", FF_STAGE_LOCALS, frame), corpus, key);
}

Test(diff, a_function_is_compared_at_the_latest_stage_that_both_have) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    add_to_diff(diff, ENTRIES(entry("f", FF_STAGE_LOCALS, 1), entry("f", FF_STAGE_COPIES, 20)),
                ENTRIES(entry("f", FF_STAGE_LOCALS, 1), entry("f", FF_STAGE_COPIES, 10),
                        entry("f", FF_STAGE_VGPR_SPILLS, 500)));
    const ff_change_t *frames = &diff->latest.of[FF_MEASURE_FRAME_AFTER];
    cr_expect(frames->functions == 1 && frames->helped == 1 && frames->hurt == 0);
    cr_expect(frames->total[FF_SIDE_A] == 20 && frames->total[FF_SIDE_B] == 10);
    cr_expect(diff->unmatched == 1 && diff->lists[FF_DIFF_CAME].count == 0);
    cr_expect(ff_diff_passes_gate(diff));
}

Test(diff, a_function_that_came_or_went_is_listed_once_and_in_no_sum) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    add_to_diff(diff, NO_ENTRIES,
                ENTRIES(entry("new", FF_STAGE_LOCALS, 4), entry("new", FF_STAGE_COPIES, 8)));
    add_to_diff(diff, ENTRIES(failed("old", FF_STAGE_LOCALS)), NO_ENTRIES);
    ff_diff_finish(diff);
    cr_expect(diff->lists[FF_DIFF_CAME].count == 1 && diff->lists[FF_DIFF_CAME].items->score == 8);
    cr_expect(diff->lists[FF_DIFF_WENT].count == 1 && diff->unmatched == 0);
    cr_expect_eq(diff->latest.of[FF_MEASURE_FRAME_AFTER].total[FF_SIDE_B], 0);
}

Test(diff, a_function_that_broke_is_not_helped_and_fails_the_gate) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    add_to_diff(diff, ENTRIES(failed("mended", FF_STAGE_LOCALS)),
                ENTRIES(entry("mended", FF_STAGE_LOCALS, 64)));
    add_to_diff(diff, ENTRIES(failed("still", FF_STAGE_LOCALS)), ENTRIES(failed("still", FF_STAGE_LOCALS)));
    cr_expect(ff_diff_passes_gate(diff));
    add_to_diff(diff, ENTRIES(entry("broke", FF_STAGE_LOCALS, 64)),
                ENTRIES(failed("broke", FF_STAGE_LOCALS)));
    ff_diff_finish(diff);
    cr_expect_not(ff_diff_passes_gate(diff));
    cr_expect_eq(diff->latest.functions, 0);
    expect_to_hold(ff_diff_text(diff), "broke: 1\nmended: 1\n");
    expect_to_hold(ff_diff_verdict(diff), "module  broke\n");
}

Test(diff, final_scratch_is_gated_where_both_labels_know_it) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    ff_entry_t last = entry("kernel", FF_STAGE_VGPR_SPILLS, 8);
    add_to_diff(diff, &last, 1, ENTRIES(with_scratch(last, 4096)));
    cr_expect(ff_diff_passes_gate(diff));
    add_to_diff(diff, ENTRIES(with_scratch(last, 100)), ENTRIES(with_scratch(last, 104)));
    ff_diff_finish(diff);
    cr_expect_not(ff_diff_passes_gate(diff));
    expect_to_hold(ff_diff_text(diff),
                   "total final scratch bytes in shared functions: 100 -> 104 (+4.00%)\n");
    expect_to_hold(ff_diff_json(diff), "\"measure\":\"scratch\",\"a\":100,\"b\":104}]}}\n");
    expect_to_hold(ff_diff_page(diff, NULL, NULL), "Final scratch bytes</span><strong class='bad'>104<");
}

Test(diff, several_corpora_match_by_name_then_by_key_then_as_the_last_left) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    add_to_diff(diff, ENTRIES(local("p", 1, 10), local("q", 2, 20), local("same", 3, 30)),
                ENTRIES(local("r", 2, 20), local("s", 4, 10), local("same", 1, 30)));
    cr_expect_eq(diff->latest.functions, 3);
    cr_expect_eq(diff->latest.of[FF_MEASURE_FRAME_AFTER].affected[FF_SIDE_A], 0);
}

Test(diff, it_does_not_guess_between_corpora) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    add_to_diff(diff, ENTRIES(local("p", 1, 10)), ENTRIES(local("q", 2, 20), local("r", 3, 30)));
    cr_expect_eq(diff->latest.functions, 0);
    cr_expect(diff->lists[FF_DIFF_WENT].count == 1 && diff->lists[FF_DIFF_CAME].count == 2);
}

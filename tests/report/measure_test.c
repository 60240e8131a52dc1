#include "proto/label.pb-c.h"
#include "tests/report/entries.h"

#include <criterion/criterion.h>

static const ff_query_t gated = {.top = 10, .page_rows = 10, .has_gate = true, .gate = 100};

Test(measures, stored_numbers_and_columns_keep_their_places) {
    GString *header = g_string_new(NULL);
    ff_stats_csv_header(header);
    expect_to_hold(header,
                   "format,module,function,demangled,gpu,stage,latest,status,frame_before,frame_after,"
                   "frame_bound,wave_before,wave_after,lanes_before,lanes_after,copies_before,copies_after,"
                   "scratch,wave_scratch,corpus,label,dynamic_stack,vgprs,agprs,sgprs,vgpr_spills,"
                   "sgpr_spills,lds,code_bytes,occupancy,scratch_plain,tuning");
}

Test(measures, each_stored_one_comes_back_and_reaches_every_format) {
    FF_EACH_MEASURE (measure, FF_AT_FINAL) {
        const ff_measure_info_t *info = &ff_measures[measure];
        if (info->source != FF_SOURCE_STORED || measure == FF_MEASURE_SCRATCH_PLAIN) /* it needs options */
            continue;
        ff_entry_t written = entry("k", FF_STAGE_FINAL, 0);
        int value = info->unit == FF_UNIT_FLAG ? 1 : 731;
        ff_entry_set(&written, measure, value);
        g_autoptr(GBytes) bytes = ff_entry_encode(&written);
        g_auto(ff_arena_t) arena = {0};
        ff_entry_t read;
        cr_assert(ff_entry_decode(&arena, ff_data_of(bytes), &read, NULL));
        cr_expect_arr_eq(read.stored, written.stored, sizeof read.stored);

        g_autoptr(ff_stats_t) stats = ff_stats_new("a", &gated);
        add_to_stats(stats, &read, 1);
        ff_stats_finish(stats);
        g_autofree char *field = g_strdup_printf("\"%s\":%d,", info->name, value);
        g_autofree char *metric = g_strdup_printf("\nframefold_gpu_%s", info->name);
        g_autofree char *heading = g_strdup_printf(">%s</button>", info->heading);
        expect_to_hold(ff_stats_json(stats), field);
        expect_to_hold(ff_stats_prometheus(stats), metric);
        expect_to_hold(ff_stats_page(stats, NULL), heading);
        expect_to_hold(ff_stats_text(stats), info->heading);
    }
}

static bool decode_with(uint64_t *pairs, size_t count, ff_entry_t *read) {
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GBytes) plain = ff_entry_encode((ff_entry_t[]){entry("k", FF_STAGE_FINAL, 0)});
    Framefold__Entry *message = ff_message_unpack(&arena, &framefold__entry__descriptor, plain);
    message->measures = pairs;
    message->n_measures = count;
    g_autoptr(GBytes) bytes = ff_message_pack(&message->base);
    return ff_entry_decode(&arena, ff_data_of(bytes), read, NULL);
}

Test(measures, an_unknown_one_is_skipped_and_a_malformed_one_refused) {
    ff_entry_t read;
    cr_assert(decode_with((uint64_t[]){FF_MEASURE_COUNT, UINT64_MAX, 12, 0}, 4, &read));
    cr_expect_eq(ff_entry_get(&read, FF_MEASURE_VGPRS), 0);
    cr_expect_eq(ff_entry_get(&read, FF_MEASURE_SGPRS), FF_UNKNOWN);
    cr_expect_not(decode_with((uint64_t[]){FF_MEASURE_VGPRS}, 1, &read));
    cr_expect_not(decode_with((uint64_t[]){FF_MEASURE_VGPRS, UINT64_MAX}, 2, &read));
    cr_expect_not(decode_with((uint64_t[]){FF_MEASURE_SCRATCH_PLAIN, 8}, 2, &read));
    cr_expect_not(decode_with((uint64_t[]){FF_MEASURE_DYNAMIC_STACK, 2}, 2, &read));
}

Test(measures, finished_kernels_are_totalled_as_the_table_says) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &gated);
    ff_entry_t recursive = kernel("recursive", 104, 40, 8);
    ff_entry_set(&recursive, FF_MEASURE_DYNAMIC_STACK, true);
    add_to_stats(stats, &recursive, 1);
    add_to_stats(stats, ENTRIES(kernel("wide", 0, 128, 4)));
    add_to_stats(stats, ENTRIES(kernel("narrow", 16, 8, 10)));
    ff_stats_finish(stats);
    cr_expect_not(ff_stats_within_budget(stats));
    expect_to_hold(ff_stats_json(stats),
                   "\"scratch\":120,\"wave_scratch\":8192,\"dynamic_stack\":1,\"vgprs\":128,\"agprs\":null");
    expect_to_hold(ff_stats_json(stats), "\"dynamic_stack\":true,\"vgprs\":40,");
    expect_to_hold(ff_stats_prometheus(stats),
                   "framefold_gpu_occupancy{label=\"a\",gpu=\"gfx90a:xnack-\"} 4\n");
    g_autoptr(GString) text = ff_stats_text(stats);
    cr_expect_null(strstr(text->str, "frame"), "it speaks of frames:\n%s", text->str);
}

Test(measures, a_kernel_with_frames_and_a_final_entry_counts_once) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &gated);
    add_to_stats(stats,
                 ENTRIES(with_scratch(entry("k", FF_STAGE_VGPR_SPILLS, 8), 16), kernel("k", 32, 40, 8)));
    cr_expect_eq(stats->latest.functions, 1);
    cr_expect_eq(stats->latest.values[FF_MEASURE_FRAME_AFTER], 8);
    cr_expect_eq(stats->latest.values[FF_MEASURE_SCRATCH], 32);
    add_to_stats(stats,
                 ENTRIES(entry("j", FF_STAGE_LOCALS, 8), in_corpus(kernel("j", 4, 40, 8), "other", 1)));
    cr_expect_eq(stats->latest.functions, 3);
    cr_expect_eq(stats->latest.values[FF_MEASURE_SCRATCH], 36);
}

Test(measures, the_row_of_a_frame_keeps_the_tuning_of_its_final_entry) {
    g_autoptr(ff_stats_t) stats = ff_stats_new("a", &gated);
    char options[] = "-a -b=1";
    ff_entry_t tuned = kernel("k", 32, 40, 8);
    ff_entry_set(&tuned, FF_MEASURE_SCRATCH_PLAIN, 100);
    tuned.tuning = options;
    add_to_stats(stats, ENTRIES(with_scratch(entry("k", FF_STAGE_VGPR_SPILLS, 8), 16), tuned));
    options[0] = '\0';
    ff_stats_finish(stats);
    expect_to_hold(ff_stats_json(stats), "\"tuned\":1,\"tuned_to_zero\":0,\"reduction_over_llvm\":68,");
    expect_to_hold(ff_stats_json(stats), "\"scratch_plain\":100,\"tuning\":[\"-a\",\"-b=1\"]}");
}

Test(measures, the_stage_final_has_the_kernels_whose_scratch_the_plugin_recorded) {
    g_autoptr(ff_stats_t) stats =
        ff_stats_new("a", &(ff_query_t){.has_stage = true, .stage = FF_STAGE_FINAL});
    add_to_stats(
        stats, ENTRIES(entry("k", FF_STAGE_LOCALS, 8), with_scratch(failed("k", FF_STAGE_VGPR_SPILLS), 16)));
    add_to_stats(stats, ENTRIES(entry("callee", FF_STAGE_VGPR_SPILLS, 8)));
    add_to_stats(
        stats, ENTRIES(with_scratch(entry("both", FF_STAGE_VGPR_SPILLS, 8), 1), kernel("both", 100, 40, 8)));
    cr_expect_eq(stats->latest.functions, 2);
    cr_expect_eq(stats->latest.values[FF_MEASURE_SCRATCH], 116);
    cr_expect_eq(stats->latest.values[FF_MEASURE_FRAME_AFTER], FF_UNKNOWN);
}

Test(measures, less_occupancy_hurts_and_only_scratch_is_gated) {
    g_autoptr(ff_diff_t) diff = ff_diff_new("a", "b", &gated);
    add_to_diff(diff, ENTRIES(kernel("k", 436, 128, 4)), ENTRIES(kernel("k", 0, 256, 2)));
    cr_expect(ff_diff_passes_gate(diff));
    add_to_diff(diff, ENTRIES(kernel("j", 0, 8, 8)), ENTRIES(kernel("j", 104, 8, 8)));
    ff_diff_finish(diff);
    cr_expect_not(ff_diff_passes_gate(diff));
    cr_expect_eq(diff->latest.functions, 2);
    expect_to_hold(ff_diff_text(diff),
                   "minimum waves per SIMD in shared functions: 4 -> 2 (-50.00%)\n"
                   "waves per SIMD in affected functions: 4 -> 2 (-50.00%)\nhelped: 0\nHURT: 1\n");
    expect_to_hold(ff_diff_page(diff, NULL, NULL),
                   "<td class='number bad'>+128</td><td class='number bad'>-2</td>");
}

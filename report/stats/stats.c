#include "report/stats/stats.h"

static void add_to_totals(ff_totals_t *totals, const ff_row_t *row) {
    totals->functions++;
    totals->with_frame += row->values[FF_MEASURE_FRAME_AFTER] > 0;
    totals->above_bound += ff_row_above_bound(row) > 0;
    ff_accumulate(&totals->bytes_above_bound, ff_row_above_bound(row));
    totals->using_scratch += row->values[FF_MEASURE_SCRATCH] > 0;
    totals->tuned += row->tuning != NULL;
    totals->tuned_to_zero += row->values[FF_MEASURE_SCRATCH_PLAIN] > 0 &&
                             row->values[FF_MEASURE_SCRATCH] == 0 &&
                             row->values[FF_MEASURE_DYNAMIC_STACK] <= 0;
    bool is_kernel = false;
    FF_EACH_MEASURE (measure, FF_AT_FINAL)
        is_kernel |= row->values[measure] != FF_UNKNOWN;
    totals->kernels += is_kernel;
    FF_EACH_MEASURE (measure, 0) {
        if (totals->known[measure] == 0)
            totals->values[measure] = FF_UNKNOWN;
        if (row->values[measure] == FF_UNKNOWN)
            continue;
        ff_total_add(measure, &totals->values[measure], totals->known[measure]++, row->values[measure]);
        if (ff_measure_is(measure, FF_WITH_PERCENTILES))
            ff_distribution_add(&totals->distributions[measure], row->values[measure]);
    }
}

static void clear_totals(ff_totals_t *totals) {
    FF_EACH_MEASURE (measure, FF_WITH_PERCENTILES)
        ff_distribution_clear(&totals->distributions[measure]);
    g_free(totals->name);
}

static ff_totals_t *totals_of_gpu(ff_stats_t *stats, const char *name) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(stats->gpus_by_name, name));
    if (number > 0)
        return &stats->gpus[number - 1];
    arrput(stats->gpus, (ff_totals_t){.name = g_strdup(name)});
    g_hash_table_insert(stats->gpus_by_name, arrlast(stats->gpus).name,
                        GUINT_TO_POINTER(FF_COUNT(stats->gpus)));
    return &arrlast(stats->gpus);
}

static void add_to_passes(ff_pass_totals_t totals[FF_PASS_COUNT], const ff_figures_t *figures) {
    for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++) {
        const ff_saving_t *saved = &figures->saved[pass];
        totals[pass].functions += saved->frame || saved->lanes || saved->copies;
        ff_accumulate(&totals[pass].saved.frame, saved->frame);
        ff_accumulate(&totals[pass].saved.lanes, saved->lanes);
        ff_accumulate(&totals[pass].saved.copies, saved->copies);
    }
}

static void rank(ff_stats_t *stats, ff_list_t list, const ff_row_t *row, int64_t score) {
    if (score > 0 || list == FF_LIST_FAILED || list == FF_LIST_PAGE || list == FF_LIST_DYNAMIC ||
        list == FF_LIST_TUNED)
        ff_ranking_offer(&stats->lists[list], &(ff_ranked_t){.score = score, .row = *row});
}

static void add_row(ff_stats_t *stats, const ff_row_t *row) {
    const ff_entry_t *entry = row->entry;
    const int64_t *values = row->values;
    if (entry->failed) {
        rank(stats, FF_LIST_FAILED, row, 0);
        return;
    }
    add_to_totals(&stats->stages[entry->stage], row);
    add_to_passes(stats->passes + (size_t)entry->stage * FF_PASS_COUNT, &entry->figures);
    rank(stats, FF_LIST_SAVINGS, row, ff_row_saving(row));
    if (ff_row_saving(row) > 0)
        ff_distribution_add(&stats->savings, ff_row_saving(row));
    rank(stats, FF_LIST_PAGE, row, MAX(values[FF_MEASURE_FRAME_AFTER], values[FF_MEASURE_SCRATCH]));
    if (!row->is_latest)
        return;
    add_to_totals(&stats->latest, row);
    add_to_totals(totals_of_gpu(stats, entry->gpu), row);
    rank(stats, FF_LIST_FRAMES, row, values[FF_MEASURE_FRAME_AFTER]);
    rank(stats, FF_LIST_SCRATCH, row, values[FF_MEASURE_SCRATCH]);
    if (values[FF_MEASURE_DYNAMIC_STACK] > 0)
        rank(stats, FF_LIST_DYNAMIC, row, values[FF_MEASURE_SCRATCH]);
    if (row->tuning)
        rank(stats, FF_LIST_TUNED, row, ff_reduction_over_llvm(values));
    rank(stats, FF_LIST_ABOVE_BOUND, row, ff_row_above_bound(row));
}

static void check_budget(ff_stats_t *stats, const ff_row_t *rows) {
    ff_ranked_t worst = {.score = FF_UNKNOWN};
    FF_EACH (row, rows)
        FF_EACH_MEASURE (measure, FF_GATED)
            if (row->values[measure] >= worst.score)
                worst = (ff_ranked_t){.score = row->values[measure], .measure = measure, .row = *row};
    /* A dynamic stack has no bound, whatever its fixed part is. */
    FF_EACH (row, rows)
        if (worst.score <= stats->query.gate && row->values[FF_MEASURE_DYNAMIC_STACK] == 1)
            worst = (ff_ranked_t){
                .score = row->values[FF_MEASURE_SCRATCH], .measure = FF_MEASURE_DYNAMIC_STACK, .row = *row};
    if (worst.score > stats->query.gate || worst.measure == FF_MEASURE_DYNAMIC_STACK)
        ff_ranking_offer(&stats->lists[FF_LIST_OVER_BUDGET], &worst);
}

ff_stats_t *ff_stats_new(const char *label, const ff_query_t *query) {
    ff_stats_t *stats = g_new0(ff_stats_t, 1);
    stats->label = label;
    stats->query = *query;
    for (ff_stage_t stage = 0; stage < FF_LABEL_STAGE_COUNT; stage++) {
        arrput(stats->stages, (ff_totals_t){.name = g_strdup(ff_stage_name(stage))});
        for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++)
            arrput(stats->passes, ((ff_pass_totals_t){.stage = stage, .pass = pass}));
    }
    stats->gpus_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (ff_list_t list = 0; list < FF_LIST_COUNT; list++)
        stats->lists[list].limit = query->top;
    stats->lists[FF_LIST_OVER_BUDGET].limit = MAX(query->top, FF_MIN_GATE_ROWS);
    stats->lists[FF_LIST_PAGE].limit = query->page_rows;
    return stats;
}

void ff_stats_add(ff_stats_t *stats, const ff_row_t *rows) {
    if (FF_COUNT(rows) == 0)
        return;
    if (g_strcmp0(stats->module, rows->entry->module) != 0) {
        g_free(stats->module);
        stats->module = g_strdup(rows->entry->module);
        stats->modules++;
    }
    FF_EACH (row, rows)
        add_row(stats, row);
    if (stats->query.has_gate)
        check_budget(stats, rows);
}

int ff_compare_gpus(const char *a, const char *b) {
    int order = FF_COMPARE(strcspn(a, ":-"), strcspn(b, ":-"));
    return order ? order : strcmp(a, b);
}

static int by_name(gconstpointer a, gconstpointer b) {
    return ff_compare_gpus(((const ff_totals_t *)a)->name, ((const ff_totals_t *)b)->name);
}

void ff_stats_finish(ff_stats_t *stats) {
    FF_SORT(stats->gpus, by_name);
    for (uint32_t i = FF_COUNT(stats->stages); i-- > 0;) {
        if (stats->stages[i].functions == 0) {
            clear_totals(&stats->stages[i]);
            arrdel(stats->stages, i);
        }
    }
    for (uint32_t i = FF_COUNT(stats->passes); i-- > 0;)
        if (stats->passes[i].functions == 0)
            arrdel(stats->passes, i);
    for (ff_list_t list = 0; list < FF_LIST_COUNT; list++)
        ff_ranking_finish(&stats->lists[list]);
}

bool ff_stats_within_budget(const ff_stats_t *stats) {
    return !stats->query.has_gate ||
           stats->lists[FF_LIST_OVER_BUDGET].count + stats->lists[FF_LIST_FAILED].count == 0;
}

void ff_stats_destroy(ff_stats_t *stats) {
    clear_totals(&stats->latest);
    FF_EACH (totals, stats->stages)
        clear_totals(totals);
    FF_EACH (totals, stats->gpus)
        clear_totals(totals);
    for (ff_list_t list = 0; list < FF_LIST_COUNT; list++)
        ff_ranking_clear(&stats->lists[list]);
    ff_distribution_clear(&stats->savings);
    g_hash_table_unref(stats->gpus_by_name);
    arrfree(stats->stages);
    arrfree(stats->gpus);
    arrfree(stats->passes);
    g_free(stats->module);
    g_free(stats);
}

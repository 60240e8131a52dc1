#include "report/stats/stats.h"

static void add_to_totals(ff_totals_t *totals, const ff_row_t *row) {
    totals->functions++;
    totals->with_frame += row->values[FF_MEASURE_FRAME_AFTER] > 0;
    totals->above_bound += ff_row_above_bound(row) > 0;
    ff_accumulate(&totals->bytes_above_bound, ff_row_above_bound(row));
    for (ff_measure_t measure = 0; measure < FF_MEASURE_COUNT; measure++) {
        if (row->values[measure] == FF_UNKNOWN)
            continue;
        totals->known[measure]++;
        ff_accumulate(&totals->sums[measure], row->values[measure]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ff_spread_measures); i++) {
        ff_measure_t measure = ff_spread_measures[i];
        if (row->values[measure] != FF_UNKNOWN)
            ff_distribution_add(&totals->distributions[measure], row->values[measure]);
    }
}

static void clear_totals(ff_totals_t *totals) {
    for (ff_measure_t measure = 0; measure < FF_MEASURE_COUNT; measure++)
        ff_distribution_clear(&totals->distributions[measure]);
}

static void destroy_gpu(gpointer data) {
    ff_gpu_totals_t *gpu = data;
    clear_totals(&gpu->totals);
    g_free(gpu->name);
    g_free(gpu);
}

static ff_totals_t *totals_of_gpu(ff_stats_t *stats, const char *name) {
    ff_gpu_totals_t *gpu = g_hash_table_lookup(stats->gpus_by_name, name);
    if (!gpu) {
        gpu = g_new0(ff_gpu_totals_t, 1);
        gpu->name = g_strdup(name);
        g_ptr_array_add(stats->gpus, gpu);
        g_hash_table_insert(stats->gpus_by_name, gpu->name, gpu);
    }
    return &gpu->totals;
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
    ff_ranking_offer(&stats->lists[list], &(ff_ranked_t){.score = score, .row = *row});
}

static void rank_if_positive(ff_stats_t *stats, ff_list_t list, const ff_row_t *row, int64_t score) {
    if (score > 0)
        rank(stats, list, row, score);
}

static void add_row(ff_stats_t *stats, const ff_row_t *row) {
    const ff_entry_t *entry = row->entry;
    const int64_t *values = row->values;
    if (entry->failed) {
        rank(stats, FF_LIST_FAILED, row, 0);
        return;
    }
    add_to_totals(&stats->stages[entry->stage], row);
    add_to_passes(stats->passes[entry->stage], &entry->figures);
    if (ff_row_saving(row) > 0) {
        rank(stats, FF_LIST_SAVINGS, row, ff_row_saving(row));
        ff_distribution_add(&stats->savings, ff_row_saving(row));
    }
    rank(stats, FF_LIST_PAGE, row, MAX(values[FF_MEASURE_FRAME_AFTER], values[FF_MEASURE_SCRATCH]));
    if (!row->is_latest)
        return;
    add_to_totals(&stats->latest, row);
    add_to_totals(totals_of_gpu(stats, entry->gpu), row);
    rank_if_positive(stats, FF_LIST_FRAMES, row, values[FF_MEASURE_FRAME_AFTER]);
    rank_if_positive(stats, FF_LIST_SCRATCH, row, values[FF_MEASURE_SCRATCH]);
    rank_if_positive(stats, FF_LIST_ABOVE_BOUND, row, ff_row_above_bound(row));
}

static void check_budget(ff_stats_t *stats, const ff_row_t *rows) {
    ff_ranked_t worst = {.score = FF_UNKNOWN};
    FF_EACH (row, rows) {
        for (size_t i = 0; i < G_N_ELEMENTS(ff_gated_measures); i++) {
            ff_measure_t measure = ff_gated_measures[i];
            if (row->values[measure] >= worst.score)
                worst = (ff_ranked_t){.score = row->values[measure], .measure = measure, .row = *row};
        }
    }
    if (worst.score > stats->query.gate)
        ff_ranking_offer(&stats->lists[FF_LIST_OVER_BUDGET], &worst);
}

ff_stats_t *ff_stats_new(const char *label, const ff_query_t *query) {
    ff_stats_t *stats = g_new0(ff_stats_t, 1);
    stats->label = label;
    stats->query = *query;
    stats->gpus = g_ptr_array_new_with_free_func(destroy_gpu);
    stats->gpus_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (ff_list_t list = 0; list < FF_LIST_COUNT; list++)
        stats->lists[list].limit = query->top;
    stats->lists[FF_LIST_OVER_BUDGET].limit = MAX(query->top, FF_LEAST_OFFENDERS);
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

static int by_name(gconstpointer a, gconstpointer b) {
    const char *first = (*(ff_gpu_totals_t *const *)a)->name;
    const char *second = (*(ff_gpu_totals_t *const *)b)->name;
    /* gfx90a belongs before gfx1030, and after gfx906. */
    int order = FF_COMPARE(strcspn(first, "-"), strcspn(second, "-"));
    return order ? order : strcmp(first, second);
}

void ff_stats_finish(ff_stats_t *stats) {
    g_ptr_array_sort(stats->gpus, by_name);
    for (ff_list_t list = 0; list < FF_LIST_COUNT; list++)
        ff_ranking_finish(&stats->lists[list]);
}

bool ff_stats_within_budget(const ff_stats_t *stats) {
    return !stats->query.has_gate ||
           stats->lists[FF_LIST_OVER_BUDGET].count + stats->lists[FF_LIST_FAILED].count == 0;
}

void ff_stats_destroy(ff_stats_t *stats) {
    clear_totals(&stats->latest);
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++)
        clear_totals(&stats->stages[stage]);
    for (ff_list_t list = 0; list < FF_LIST_COUNT; list++)
        ff_ranking_clear(&stats->lists[list]);
    ff_distribution_clear(&stats->savings);
    g_hash_table_unref(stats->gpus_by_name);
    g_ptr_array_unref(stats->gpus);
    g_free(stats->module);
    g_free(stats);
}

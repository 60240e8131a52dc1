#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_frames(ff_sheet_t *table, const int64_t values[FF_MEASURE_COUNT]) {
    int64_t before = values[FF_MEASURE_FRAME_BEFORE];
    int64_t after = values[FF_MEASURE_FRAME_AFTER];
    ff_sheet_number(table, "before", before);
    ff_sheet_number(table, "after", after);
    ff_sheet_cell(table, "saved", FF_COLUMN_NUMBER, "%s", ff_percent_saved(before, after).text);
    ff_sheet_number(table, "bound", values[FF_MEASURE_FRAME_BOUND]);
}

static void add_percentiles(ff_sheet_t *table, const ff_distribution_t *distribution) {
    int64_t values[FF_PERCENTILES];
    ff_distribution_percentiles(distribution, values);
    for (size_t i = 0; i < FF_PERCENTILES; i++)
        ff_sheet_number(table, ff_percentiles[i].name, values[i]);
}

static void add_group(ff_sheet_t *table, const char *column, const char *name, const ff_totals_t *totals) {
    ff_sheet_row(table);
    ff_sheet_cell(table, column, FF_COLUMN_TEXT, "%s", name);
    ff_sheet_number(table, "functions", (int64_t)totals->functions);
    add_frames(table, totals->sums);
    add_percentiles(table, &totals->distributions[FF_MEASURE_FRAME_AFTER]);
}

static void add_step(ff_sheet_t *table, const char *column, int64_t before, int64_t after) {
    ff_sheet_cell(table, column, FF_COLUMN_NUMBER, "%" PRId64 " -> %" PRId64, before, after);
}

ff_sheet_t *ff_stats_by_stage(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("By stage, in bytes per lane");
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        const ff_totals_t *totals = &stats->stages[stage];
        if (totals->functions == 0)
            continue;
        add_group(table, "stage", ff_stage_name(stage), totals);
        add_step(table, "spill lanes", totals->sums[FF_MEASURE_LANES_BEFORE],
                 totals->sums[FF_MEASURE_LANES_AFTER]);
        add_step(table, "copies", totals->sums[FF_MEASURE_COPIES_BEFORE],
                 totals->sums[FF_MEASURE_COPIES_AFTER]);
    }
    return table;
}

static bool has_scratch(const ff_stats_t *stats) {
    return stats->latest.known[FF_MEASURE_SCRATCH] > 0;
}

ff_sheet_t *ff_stats_by_gpu(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("By GPU, each function %s", ff_scope(&stats->query, "latest").text);
    for (guint i = 0; i < stats->gpus->len; i++) {
        const ff_gpu_totals_t *gpu = stats->gpus->pdata[i];
        const ff_totals_t *totals = &gpu->totals;
        add_group(table, "GPU", ff_gpu_title(gpu->name), totals);
        bool knows_waves = totals->known[FF_MEASURE_WAVE_AFTER] == totals->functions;
        ff_sheet_number(table, "per wave", knows_waves ? totals->sums[FF_MEASURE_WAVE_AFTER] : FF_UNKNOWN);
        if (has_scratch(stats)) {
            ff_sheet_number(table, "final scratch",
                            totals->known[FF_MEASURE_SCRATCH] ? totals->sums[FF_MEASURE_SCRATCH]
                                                              : FF_UNKNOWN);
        }
    }
    return table;
}

/* It may be -1, which is not FF_UNKNOWN here. */
static void add_saving(ff_sheet_t *table, const char *column, int64_t saving) {
    ff_sheet_cell(table, column, FF_COLUMN_NUMBER, "%" PRId64, saving);
}

ff_sheet_t *ff_stats_by_pass(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("Saved by each pass");
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++) {
            const ff_pass_totals_t *totals = &stats->passes[stage][pass];
            if (totals->functions == 0)
                continue;
            ff_sheet_row(table);
            ff_sheet_cell(table, "pass", FF_COLUMN_TEXT, "%s", ff_pass_name(pass));
            ff_sheet_cell(table, "stage", FF_COLUMN_TEXT, "%s", ff_stage_name(stage));
            ff_sheet_number(table, "functions", (int64_t)totals->functions);
            add_saving(table, "bytes", totals->saved.frame);
            add_saving(table, "spill lanes", totals->saved.lanes);
            add_saving(table, "copies", totals->saved.copies);
        }
    }
    return table;
}

ff_sheet_t *ff_stats_percentiles(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("Percentiles, each function %s", ff_scope(&stats->query, "latest").text);
    for (size_t i = 0; i < G_N_ELEMENTS(ff_spread_measures); i++) {
        ff_measure_t measure = ff_spread_measures[i];
        if (stats->latest.known[measure] == 0)
            continue;
        ff_sheet_row(table);
        ff_sheet_cell(table, "per lane", FF_COLUMN_TEXT, "%s", ff_measures[measure].meaning);
        add_percentiles(table, &stats->latest.distributions[measure]);
    }
    return table;
}

static void add_frame(ff_sheet_t *table, const ff_ranked_t *item, G_GNUC_UNUSED const void *stats) {
    add_frames(table, item->row.values);
    ff_sheet_number(table, "per wave", item->row.values[FF_MEASURE_WAVE_AFTER]);
}

static void add_scratch(ff_sheet_t *table, const ff_ranked_t *item, G_GNUC_UNUSED const void *stats) {
    ff_sheet_number(table, "per lane", item->row.values[FF_MEASURE_SCRATCH]);
    ff_sheet_number(table, "per wave", item->row.values[FF_MEASURE_WAVE_SCRATCH]);
    ff_sheet_number(table, "own frame", item->row.values[FF_MEASURE_FRAME_AFTER]);
}

static void add_score_and_frame(ff_sheet_t *table, const ff_ranked_t *item, G_GNUC_UNUSED const void *stats) {
    ff_sheet_number(table, "bytes", item->score);
    add_frames(table, item->row.values);
}

static void add_excess(ff_sheet_t *table, const ff_ranked_t *item, G_GNUC_UNUSED const void *stats) {
    ff_sheet_number(table, "bytes", item->score);
    ff_sheet_cell(table, "of", FF_COLUMN_TEXT,
                  item->measure == FF_MEASURE_SCRATCH ? "final scratch" : "frame");
}

static void add_everything(ff_sheet_t *table, const ff_ranked_t *item, const void *stats) {
    const int64_t *values = item->row.values;
    if (has_scratch(stats))
        ff_sheet_number(table, "final scratch", values[FF_MEASURE_SCRATCH]);
    ff_sheet_number(table, "before", values[FF_MEASURE_FRAME_BEFORE]);
    ff_sheet_number(table, "after", values[FF_MEASURE_FRAME_AFTER]);
    add_saving(table, "saved", ff_row_saving(&item->row));
    ff_sheet_number(table, "above bound", ff_row_above_bound(&item->row));
    ff_sheet_number(table, "per wave", values[FF_MEASURE_WAVE_AFTER]);
    ff_sheet_number(table, "spill lanes", values[FF_MEASURE_LANES_AFTER]);
    ff_sheet_number(table, "copies", values[FF_MEASURE_COPIES_AFTER]);
}

ff_sheet_t *ff_stats_list(const ff_stats_t *stats, ff_list_t list) {
    static const struct {
        const char *title;
        ff_figures_fn add_figures;
    } lists[FF_LIST_COUNT] = {
        [FF_LIST_FRAMES] = {"Largest frames", add_frame},
        [FF_LIST_SCRATCH] = {"Largest final scratch sizes, callees included", add_scratch},
        [FF_LIST_SAVINGS] = {"Largest savings", add_score_and_frame},
        [FF_LIST_ABOVE_BOUND] = {"Furthest above the bound", add_score_and_frame},
        [FF_LIST_FAILED] = {"Failed, and so not counted", NULL},
        [FF_LIST_OVER_BUDGET] = {"Over the budget", add_excess},
        [FF_LIST_PAGE] = {"Functions", add_everything},
    };
    return ff_sheet_add_ranking(ff_sheet_new("%s", lists[list].title), &stats->lists[list],
                                lists[list].add_figures, stats);
}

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
        ff_sheet_number(table, ff_percentiles[i].name, distribution->count ? values[i] : FF_UNKNOWN);
}

static void add_group(ff_sheet_t *table, const char *column, const ff_totals_t *totals) {
    ff_sheet_row(table);
    ff_sheet_cell(table, column, FF_COLUMN_TEXT, "%s", ff_gpu_title(totals->name));
    ff_sheet_number(table, "functions", (int64_t)totals->functions);
    add_frames(table, totals->values);
    add_percentiles(table, &totals->distributions[FF_MEASURE_FRAME_AFTER]);
}

static void add_step(ff_sheet_t *table, const int64_t *values, ff_measure_t before, ff_measure_t after) {
    ff_sheet_cell(table, ff_measures[after].heading, FF_COLUMN_NUMBER, "%" PRId64 " -> %" PRId64,
                  values[before], values[after]);
}

ff_sheet_t *ff_stats_by_stage(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("By stage, in bytes per lane");
    FF_EACH (totals, stats->stages) {
        if (totals->known[FF_MEASURE_FRAME_AFTER] == 0)
            continue;
        add_group(table, "stage", totals);
        add_step(table, totals->values, FF_MEASURE_LANES_BEFORE, FF_MEASURE_LANES_AFTER);
        add_step(table, totals->values, FF_MEASURE_COPIES_BEFORE, FF_MEASURE_COPIES_AFTER);
    }
    return table;
}

ff_sheet_t *ff_stats_by_gpu(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("By GPU, each function %s", ff_scope(&stats->query, "latest").text);
    FF_EACH (totals, stats->gpus) {
        add_group(table, "GPU", totals);
        ff_sheet_number(table, "per wave",
                        ff_knows_waves(totals) ? totals->values[FF_MEASURE_WAVE_AFTER] : FF_UNKNOWN);
        ff_sheet_measures(table, FF_AT_FINAL | FF_SHOWN, totals->values);
    }
    return table;
}

ff_sheet_t *ff_stats_by_pass(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("Saved by each pass");
    FF_EACH (totals, stats->passes) {
        ff_sheet_row(table);
        ff_sheet_cell(table, "pass", FF_COLUMN_TEXT, "%s", ff_pass_name(totals->pass));
        ff_sheet_cell(table, "stage", FF_COLUMN_TEXT, "%s", ff_stage_name(totals->stage));
        ff_sheet_number(table, "functions", (int64_t)totals->functions);
        ff_sheet_cell(table, "bytes", FF_COLUMN_NUMBER, "%" PRId64, totals->saved.frame);
        ff_sheet_cell(table, "spill lanes", FF_COLUMN_NUMBER, "%" PRId64, totals->saved.lanes);
        ff_sheet_cell(table, "copies", FF_COLUMN_NUMBER, "%" PRId64, totals->saved.copies);
    }
    return table;
}

ff_sheet_t *ff_stats_percentiles(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("Percentiles, each function %s", ff_scope(&stats->query, "latest").text);
    FF_EACH_MEASURE (measure, FF_WITH_PERCENTILES) {
        if (stats->latest.known[measure] == 0)
            continue;
        ff_sheet_row(table);
        ff_sheet_cell(table, "per lane", FF_COLUMN_TEXT, "%s", ff_measures[measure].words);
        add_percentiles(table, &stats->latest.distributions[measure]);
    }
    return table;
}

static void add_frame(ff_sheet_t *table, const ff_ranked_t *item) {
    add_frames(table, item->row.values);
    ff_sheet_number(table, "per wave", item->row.values[FF_MEASURE_WAVE_AFTER]);
}

static void add_scratch(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_number(table, "per lane", item->row.values[FF_MEASURE_SCRATCH]);
    ff_sheet_number(table, "per wave", item->row.values[FF_MEASURE_WAVE_SCRATCH]);
    ff_sheet_number(table, "own frame", item->row.values[FF_MEASURE_FRAME_AFTER]);
}

static void add_score_and_frame(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_number(table, "bytes", item->score);
    add_frames(table, item->row.values);
}

static void add_excess(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_number(table, "bytes", item->score);
    ff_sheet_cell(table, "of", FF_COLUMN_TEXT, "%s", ff_measures[item->measure].heading);
}

static void add_everything(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_measures(table, FF_AT_FINAL | FF_SHOWN, item->row.values);
    ff_sheet_measures(table, FF_AT_FRAMES | FF_SHOWN, item->row.values);
    bool has_frame = item->row.entry->stage != FF_STAGE_FINAL;
    ff_sheet_cell(table, "saved", FF_COLUMN_NUMBER, has_frame ? "%" PRId64 : "-", ff_row_saving(&item->row));
    ff_sheet_number(table, "above bound", has_frame ? ff_row_above_bound(&item->row) : FF_UNKNOWN);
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
                                lists[list].add_figures);
}

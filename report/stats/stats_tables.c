#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_frames(ff_sheet_t *table, const int64_t values[FF_MEASURE_COUNT]) {
    int64_t before = values[FF_MEASURE_FRAME_BEFORE];
    int64_t after = values[FF_MEASURE_FRAME_AFTER];
    ff_sheet_bytes(table, "before", "frame before", before);
    ff_sheet_bytes(table, "after", "frame", after);
    ff_sheet_cell(table, "shrank", FF_COLUMN_NUMBER, "%s", ff_percent_saved(before, after).text);
    ff_sheet_describe(table, "shrank by", "percent");
    ff_sheet_bytes(table, "bound", "lower bound", values[FF_MEASURE_FRAME_BOUND]);
}

static void add_per_wave(ff_sheet_t *table, ff_measure_t measure, int64_t value) {
    ff_sheet_number(table, "per wave", value);
    ff_sheet_describe(table, ff_heading(measure), ff_unit_words(measure));
}

static void add_percentiles(ff_sheet_t *table, const ff_distribution_t *distribution) {
    static const char *const headings[FF_PERCENTILES] = {"median", "90th percentile", "99th percentile",
                                                         "largest"};
    int64_t values[FF_PERCENTILES];
    ff_distribution_percentiles(distribution, values);
    for (size_t i = 0; i < FF_PERCENTILES; i++)
        ff_sheet_bytes(table, ff_percentiles[i].name, headings[i],
                       distribution->count ? values[i] : FF_UNKNOWN);
}

static void add_group(ff_sheet_t *table, const char *column, const ff_totals_t *totals) {
    ff_sheet_row(table);
    ff_sheet_cell(table, column, FF_COLUMN_TEXT, "%s", ff_gpu_title(totals->name));
    ff_sheet_number(table, "functions", (int64_t)totals->known[FF_MEASURE_FRAME_AFTER]);
    add_frames(table, totals->values);
    add_percentiles(table, &totals->distributions[FF_MEASURE_FRAME_AFTER]);
}

static void add_step(ff_sheet_t *table, const int64_t *values, ff_measure_t before, ff_measure_t after) {
    ff_sheet_cell(table, ff_measures[after].heading, FF_COLUMN_NUMBER, "%" PRId64 " -> %" PRId64,
                  values[before], values[after]);
    ff_sheet_describe(table, ff_heading(after), ff_unit_words(after));
}

ff_sheet_t *ff_stats_by_stage(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("Frames by stage, in bytes per lane");
    FF_EACH (totals, stats->stages) {
        if (!ff_knows_frames(totals))
            continue;
        add_group(table, "stage", totals);
        add_step(table, totals->values, FF_MEASURE_LANES_BEFORE, FF_MEASURE_LANES_AFTER);
        add_step(table, totals->values, FF_MEASURE_COPIES_BEFORE, FF_MEASURE_COPIES_AFTER);
    }
    return table;
}

ff_sheet_t *ff_stats_kernels_by_gpu(const ff_stats_t *stats) {
    static const char *const headings[FF_MEASURE_COUNT] = {
        [FF_MEASURE_SCRATCH] = "total scratch", [FF_MEASURE_DYNAMIC_STACK] = "dynamic stacks",
        [FF_MEASURE_CODE_BYTES] = "total code", [FF_MEASURE_VGPRS] = "most VGPRs",
        [FF_MEASURE_AGPRS] = "most AGPRs",      [FF_MEASURE_SGPRS] = "most SGPRs",
        [FF_MEASURE_LDS] = "most LDS",          [FF_MEASURE_OCCUPANCY] = "least occupancy",
    };
    ff_sheet_t *table = ff_sheet_new("Kernels by GPU");
    FF_EACH (totals, stats->gpus) {
        if (totals->kernels == 0)
            continue;
        int64_t sizes[FF_PERCENTILES];
        ff_distribution_percentiles(&totals->distributions[FF_MEASURE_SCRATCH], sizes);
        bool is_known = totals->known[FF_MEASURE_SCRATCH] > 0;
        ff_sheet_row(table);
        ff_sheet_cell(table, "GPU", FF_COLUMN_TEXT, "%s", ff_gpu_title(totals->name));
        ff_sheet_number(table, "kernels", (int64_t)totals->kernels);
        ff_sheet_number(table, "with scratch", is_known ? (int64_t)totals->using_scratch : FF_UNKNOWN);
        ff_sheet_describe(table, NULL, "kernels");
        ff_sheet_bytes(table, "most scratch", NULL, is_known ? sizes[FF_PERCENTILES - 1] : FF_UNKNOWN);
        FF_EACH_MEASURE (measure, FF_AT_FINAL | FF_SHOWN) {
            ff_sheet_number(table, headings[measure] ? headings[measure] : ff_heading(measure),
                            totals->values[measure]);
            ff_sheet_describe(table, NULL, ff_unit_words(measure));
        }
    }
    return table;
}

ff_sheet_t *ff_stats_frames_by_gpu(const ff_stats_t *stats) {
    ff_sheet_t *table =
        ff_sheet_new("Frames by GPU, each function %s", ff_scope(&stats->query, "latest").text);
    FF_EACH (totals, stats->gpus) {
        if (!ff_knows_frames(totals))
            continue;
        add_group(table, "GPU", totals);
        add_per_wave(table, FF_MEASURE_WAVE_AFTER,
                     ff_knows_waves(totals) ? totals->values[FF_MEASURE_WAVE_AFTER] : FF_UNKNOWN);
    }
    return table;
}

ff_sheet_t *ff_stats_by_pass(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_sheet_new("What each pass removed from its input");
    FF_EACH (totals, stats->passes) {
        ff_sheet_row(table);
        ff_sheet_cell(table, "pass", FF_COLUMN_TEXT, "%s", ff_pass_name(totals->pass));
        ff_sheet_cell(table, "stage", FF_COLUMN_TEXT, "%s", ff_stage_name(totals->stage));
        ff_sheet_number(table, "functions", (int64_t)totals->functions);
        ff_sheet_describe(table, "functions changed", NULL);
        const struct {
            const char *title;
            ff_measure_t measure;
            int64_t value;
        } savings[] = {{"bytes", FF_MEASURE_FRAME_AFTER, totals->saved.frame},
                       {"spill lanes", FF_MEASURE_LANES_AFTER, totals->saved.lanes},
                       {"copies", FF_MEASURE_COPIES_AFTER, totals->saved.copies}};
        for (size_t i = 0; i < G_N_ELEMENTS(savings); i++) {
            /* Not ff_sheet_number(), to which -1 is unknown. */
            ff_sheet_cell(table, savings[i].title, FF_COLUMN_NUMBER, "%" PRId64, savings[i].value);
            ff_sheet_describe(table, ff_heading(savings[i].measure), ff_unit_words(savings[i].measure));
        }
    }
    return table;
}

ff_sheet_t *ff_stats_percentiles(const ff_stats_t *stats) {
    ff_sheet_t *table = ff_knows_frames(&stats->latest) ? ff_sheet_new("Percentiles, each function %s",
                                                                       ff_scope(&stats->query, "latest").text)
                                                        : ff_sheet_new("Percentiles");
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
    add_per_wave(table, FF_MEASURE_WAVE_AFTER, item->row.values[FF_MEASURE_WAVE_AFTER]);
}

static void add_scratch(ff_sheet_t *table, const ff_ranked_t *item) {
    const int64_t *values = item->row.values;
    ff_sheet_bytes(table, "per lane", "final scratch", values[FF_MEASURE_SCRATCH]);
    add_per_wave(table, FF_MEASURE_WAVE_SCRATCH, values[FF_MEASURE_WAVE_SCRATCH]);
    ff_sheet_bytes(table, "own frame", NULL, values[FF_MEASURE_FRAME_AFTER]);
    const ff_measure_t causes[] = {FF_MEASURE_VGPRS, FF_MEASURE_VGPR_SPILLS, FF_MEASURE_SGPR_SPILLS,
                                   FF_MEASURE_OCCUPANCY};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        ff_sheet_number(table, ff_heading(causes[i]), values[causes[i]]);
        ff_sheet_describe(table, NULL, ff_unit_words(causes[i]));
    }
}

static void add_tuning(ff_sheet_t *table, const ff_ranked_t *item) {
    int64_t plain = item->row.values[FF_MEASURE_SCRATCH_PLAIN];
    int64_t tuned = item->row.values[FF_MEASURE_SCRATCH];
    ff_sheet_bytes(table, "plain", "plain scratch", plain);
    ff_sheet_bytes(table, "tuned", "tuned scratch", tuned);
    ff_sheet_change_percent(table, "change", FF_MEASURE_SCRATCH, plain, tuned);
    ff_sheet_cell(table, "options", FF_COLUMN_TEXT, "%s", item->row.tuning);
}

static void add_saving(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_bytes(table, "bytes", "removed", item->score);
    add_frames(table, item->row.values);
}

static void add_above_bound(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_bytes(table, "bytes", "above lower bound", item->score);
    add_frames(table, item->row.values);
}

static void add_excess(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_bytes(table, "bytes", "size", item->score);
    ff_sheet_cell(table, "of", FF_COLUMN_TEXT, "%s", ff_measures[item->measure].heading);
    ff_sheet_describe(table, "measure", NULL);
}

static void add_everything(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_measures(table, FF_AT_FINAL | FF_SHOWN, item->row.values);
    ff_sheet_measures(table, FF_AT_FRAMES | FF_SHOWN, item->row.values);
    bool has_frame = item->row.entry->stage != FF_STAGE_FINAL;
    ff_sheet_cell(table, "removed", FF_COLUMN_NUMBER, has_frame ? "%" PRId64 : "-",
                  ff_row_saving(&item->row));
    ff_sheet_describe(table, NULL, ff_unit_words(FF_MEASURE_FRAME_AFTER));
    ff_sheet_bytes(table, "above lower bound", NULL, has_frame ? ff_row_above_bound(&item->row) : FF_UNKNOWN);
}

ff_sheet_t *ff_stats_list(const ff_stats_t *stats, ff_list_t list) {
    static const struct {
        const char *title;
        ff_figures_fn add_figures;
    } lists[FF_LIST_COUNT] = {
        [FF_LIST_FRAMES] = {"Largest frames", add_frame},
        [FF_LIST_SCRATCH] = {"Kernels with the most bytes of scratch", add_scratch},
        [FF_LIST_SAVINGS] = {"Frames that shrank most from the passes' input", add_saving},
        [FF_LIST_ABOVE_BOUND] = {"Frames furthest above their lower bound", add_above_bound},
        [FF_LIST_TUNED] = {"Tuned kernels that gained most over LLVM", add_tuning},
        [FF_LIST_FAILED] = {"Failed, and so not counted", NULL},
        [FF_LIST_OVER_BUDGET] = {"Over the budget", add_excess},
        [FF_LIST_PAGE] = {"Functions", add_everything},
        [FF_LIST_DYNAMIC] = {"Kernels with a dynamic stack, which may need more scratch than this",
                             add_scratch},
    };
    bool has_frames = ff_knows_frames(&stats->latest);
    ff_sheet_t *table =
        ff_sheet_new("%s", list == FF_LIST_PAGE && !has_frames ? "Kernels" : lists[list].title);
    ff_sheet_add_ranking(table, &stats->lists[list], lists[list].add_figures);
    /* What is said of a finished kernel is true at every stage. */
    if (lists[list].add_figures == add_scratch || list == FF_LIST_TUNED ||
        (list == FF_LIST_PAGE && !has_frames))
        ff_sheet_hide(table, "stage");
    return table;
}

#include "report/stats/tables.h"
#include "report/stats/words.h"

static void add_change(ff_sheet_t *table, const ff_change_t *change) {
    ff_sheet_number(table, "functions", (int64_t)change->functions);
    ff_sheet_number(table, "old", change->total[FF_SIDE_A]);
    ff_sheet_number(table, "new", change->total[FF_SIDE_B]);
    ff_sheet_change_percent(table, "change", change->total[FF_SIDE_A], change->total[FF_SIDE_B]);
    ff_sheet_change_percent(table, "in affected", change->affected[FF_SIDE_A], change->affected[FF_SIDE_B]);
    ff_sheet_number(table, "helped", (int64_t)change->helped);
    ff_sheet_number(table, "HURT", (int64_t)change->hurt);
}

ff_sheet_t *ff_diff_totals(const ff_diff_t *diff) {
    ff_sheet_t *table =
        ff_sheet_new("Totals, each function %s", ff_scope(&diff->query, "latest shared").text);
    /* The text ends with what matters most, and a table begins with it. */
    for (size_t i = G_N_ELEMENTS(ff_shown_measures); i-- > 0;) {
        ff_measure_t measure = ff_shown_measures[i];
        if (diff->latest[measure].functions == 0)
            continue;
        ff_sheet_row(table);
        ff_sheet_cell(table, "measure", FF_COLUMN_TEXT, "%s", ff_measures[measure].meaning);
        add_change(table, &diff->latest[measure]);
    }
    return table;
}

ff_sheet_t *ff_diff_by_stage(const ff_diff_t *diff) {
    ff_sheet_t *table = ff_sheet_new("Frame bytes by stage");
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        const ff_change_t *change = &diff->stages[stage][FF_MEASURE_FRAME_AFTER];
        if (change->functions == 0)
            continue;
        ff_sheet_row(table);
        ff_sheet_cell(table, "stage", FF_COLUMN_TEXT, "%s", ff_stage_name(stage));
        add_change(table, change);
    }
    return table;
}

static void add_frame(ff_sheet_t *table, const ff_ranked_t *item, G_GNUC_UNUSED const void *diff) {
    ff_sheet_number(table, "frame", item->score);
}

static void add_growth(ff_sheet_t *table, const ff_ranked_t *item, G_GNUC_UNUSED const void *diff) {
    int64_t old = item->old[item->measure];
    int64_t new = item->row.values[item->measure];
    ff_sheet_change(table, "growth", old, new);
    ff_sheet_number(table, "old", old);
    ff_sheet_number(table, "new", new);
    ff_sheet_cell(table, "of", FF_COLUMN_TEXT,
                  item->measure == FF_MEASURE_SCRATCH ? "final scratch" : "frame");
}

static void add_everything(ff_sheet_t *table, const ff_ranked_t *item, const void *context) {
    const ff_diff_t *diff = context;
    const int64_t *old = item->old;
    const int64_t *new = item->row.values;
    ff_sheet_number(table, "old frame", old[FF_MEASURE_FRAME_AFTER]);
    ff_sheet_number(table, "new frame", new[FF_MEASURE_FRAME_AFTER]);
    ff_sheet_change(table, "bytes", old[FF_MEASURE_FRAME_AFTER], new[FF_MEASURE_FRAME_AFTER]);
    ff_sheet_change_percent(table, "change", old[FF_MEASURE_FRAME_AFTER], new[FF_MEASURE_FRAME_AFTER]);
    if (diff->latest[FF_MEASURE_SCRATCH].functions > 0)
        ff_sheet_change(table, "final scratch", old[FF_MEASURE_SCRATCH], new[FF_MEASURE_SCRATCH]);
    ff_sheet_change(table, "spill lanes", old[FF_MEASURE_LANES_AFTER], new[FF_MEASURE_LANES_AFTER]);
    ff_sheet_change(table, "copies", old[FF_MEASURE_COPIES_AFTER], new[FF_MEASURE_COPIES_AFTER]);
}

ff_sheet_t *ff_diff_list(const ff_diff_t *diff, ff_diff_list_t list) {
    static const struct {
        const char *title;
        ff_figures_fn add_figures;
    } lists[FF_DIFF_LIST_COUNT] = {
        [FF_DIFF_WENT] = {"Went: only in the old label", add_frame},
        [FF_DIFF_CAME] = {"Came: only in the new label", add_frame},
        [FF_DIFF_BROKE] = {"Broke: failed only in the new label", add_frame},
        [FF_DIFF_MENDED] = {"Mended: failed only in the old label", add_frame},
        [FF_DIFF_GROWN] = {"Grew too much", add_growth},
        [FF_DIFF_PAGE] = {"Affected functions", add_everything},
    };
    return ff_sheet_add_ranking(ff_sheet_new("%s", lists[list].title), &diff->lists[list],
                                lists[list].add_figures, diff);
}

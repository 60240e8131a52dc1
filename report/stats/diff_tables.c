#include "report/stats/diff_gate.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

static void add_change(ff_sheet_t *table, const char *column, const char *name, const ff_change_t *change,
                       ff_measure_t measure) {
    if (change->functions == 0)
        return;
    ff_sheet_row(table);
    ff_sheet_cell(table, column, FF_COLUMN_TEXT, "%s", name);
    ff_sheet_number(table, "functions", (int64_t)change->functions);
    ff_sheet_number(table, "old", change->total[FF_SIDE_A]);
    ff_sheet_number(table, "new", change->total[FF_SIDE_B]);
    ff_sheet_change_percent(table, "change", measure, change->total[FF_SIDE_A], change->total[FF_SIDE_B]);
    ff_sheet_change_percent(table, "in affected", measure, change->affected[FF_SIDE_A],
                            change->affected[FF_SIDE_B]);
    ff_sheet_describe(table, "change in those that changed", "percent");
    ff_sheet_number(table, "helped", (int64_t)change->helped);
    ff_sheet_describe(table, "better", "functions");
    ff_sheet_number(table, "HURT", (int64_t)change->hurt);
    ff_sheet_describe(table, "worse", "functions");
}

ff_sheet_t *ff_diff_totals(const ff_diff_t *diff) {
    ff_sheet_t *table =
        ff_sheet_new("Totals, each function %s", ff_scope(&diff->query, "latest shared").text);
    FF_EACH_MEASURE (measure, FF_AT_FINAL | FF_SHOWN)
        add_change(table, "measure", ff_total_words(measure).text, &diff->latest.of[measure], measure);
    FF_EACH_MEASURE (measure, FF_AT_FRAMES | FF_SHOWN)
        add_change(table, "measure", ff_total_words(measure).text, &diff->latest.of[measure], measure);
    return table;
}

ff_sheet_t *ff_diff_by_stage(const ff_diff_t *diff) {
    const ff_measure_t frame = FF_MEASURE_FRAME_AFTER;
    ff_sheet_t *table = ff_sheet_new("Frame bytes by stage");
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++)
        add_change(table, "stage", ff_stage_name(stage), &diff->stages[stage].of[frame], frame);
    return table;
}

static void add_size(ff_sheet_t *table, const ff_ranked_t *item) {
    ff_sheet_bytes(table, "bytes", "size", item->score);
}

static void add_growth(ff_sheet_t *table, const ff_ranked_t *item) {
    int64_t old = item->old[item->measure];
    int64_t new = item->row.values[item->measure];
    const char *note = ff_gate_note(item);
    ff_sheet_change(table, "growth", item->measure, old, new);
    ff_sheet_number(table, "old", old);
    ff_sheet_number(table, "new", new);
    ff_sheet_cell(table, "of", FF_COLUMN_TEXT, "%s%s%s%s", ff_measures[item->measure].heading,
                  *note ? " (" : "", note, *note ? ")" : "");
    ff_sheet_describe(table, "measure", NULL);
}

static void add_step(ff_sheet_t *table, const ff_ranked_t *item, ff_measure_t measure, const char *old,
                     const char *new, const char *change) {
    ff_sheet_bytes(table, old, NULL, item->old[measure]);
    ff_sheet_bytes(table, new, NULL, item->row.values[measure]);
    ff_sheet_change_percent(table, change, measure, item->old[measure], item->row.values[measure]);
}

static void add_changes(ff_sheet_t *table, const ff_ranked_t *item, unsigned stages) {
    FF_EACH_MEASURE (measure, stages | FF_LISTED) {
        g_autofree char *title = g_strconcat("change in ", ff_heading(measure), NULL);
        ff_sheet_change(table, g_intern_string(title), measure, item->old[measure],
                        item->row.values[measure]);
    }
}

static void add_everything(ff_sheet_t *table, const ff_ranked_t *item) {
    add_step(table, item, FF_MEASURE_SCRATCH, "old scratch", "new scratch", "scratch change");
    add_changes(table, item, FF_AT_FINAL);
    add_step(table, item, FF_MEASURE_FRAME_AFTER, "old frame", "new frame", "frame change");
    add_changes(table, item, FF_AT_FRAMES);
}

ff_sheet_t *ff_diff_list(const ff_diff_t *diff, ff_diff_list_t list) {
    static const struct {
        const char *title;
        ff_figures_fn add_figures;
    } lists[FF_DIFF_LIST_COUNT] = {
        [FF_DIFF_WENT] = {"Went: only on the old side", add_size},
        [FF_DIFF_CAME] = {"Came: only on the new side", add_size},
        [FF_DIFF_BROKE] = {"Broke: failed only in the new label", add_size},
        [FF_DIFF_MENDED] = {"Mended: failed only in the old label", add_size},
        [FF_DIFF_GROWN] = {"Grew too much", add_growth},
        [FF_DIFF_MISSING] = {"Missing", add_size},
        [FF_DIFF_PAGE] = {"Functions that changed", add_everything},
    };
    return ff_sheet_add_ranking(ff_sheet_new("%s", lists[list].title), &diff->lists[list],
                                lists[list].add_figures);
}

#include "report/text/json.h"
#include "report/explain/names.h"
#include "report/stats/formats.h"

/* Parts of both reports ---------------------------------------------------------------------------------- */

static json_t *names_of(const ff_entry_t *entry) {
    g_autofree char *demangled = ff_demangle(entry->function);
    char hash[FF_DIGEST_TEXT_SIZE];
    ff_digest_format(&entry->key, hash);
    return json_pack("{sososososossss}", "module", ff_json_text(entry->module), "corpus",
                     ff_json_text(entry->corpus), "function", ff_json_text(entry->function), "demangled",
                     ff_json_text(demangled), "gpu", ff_json_text(entry->gpu), "stage",
                     ff_stage_name(entry->stage), "hash", hash);
}

static json_t *row_of(const ff_ranked_t *item) {
    json_t *object = names_of(item->row.entry);
    FF_EACH_MEASURE (measure, 0)
        json_object_set_new(object, ff_measures[measure].name,
                            ff_json_measure(measure, item->row.values[measure]));
    json_object_set_new(object, "tuning", ff_json_words(item->row.tuning));
    return object;
}

static json_t *list_of(const ff_ranking_t *ranking, json_t *(*describe)(const ff_ranked_t *)) {
    json_t *list = json_array();
    FF_EACH (item, ranking->items)
        json_array_append_new(list, describe(item));
    return list;
}

static json_t *begin_report(const ff_query_t *query) {
    json_t *report = ff_json_object();
    json_object_set_new(report, "stage", ff_json_text(query->has_stage ? ff_stage_name(query->stage) : NULL));
    return report;
}

static json_t *gate_of(const ff_query_t *query, bool passed, const ff_ranking_t *over,
                       json_t *(*describe)(const ff_ranked_t *)) {
    if (!query->has_gate)
        return json_null();
    return json_pack("{sosbsIso}", "bytes", ff_json_measure(FF_MEASURE_SCRATCH, query->gate), "passed",
                     passed, "over", (json_int_t)over->count, "functions", list_of(over, describe));
}

static GString *line_of(const json_t *report) {
    g_autofree char *text = ff_json_line(report);
    return g_string_append_c(g_string_new(text), '\n');
}

/* stats -------------------------------------------------------------------------------------------------- */

static json_t *percentiles_of(const ff_distribution_t *distribution) {
    if (distribution->count == 0)
        return json_null();
    int64_t values[FF_PERCENTILES];
    ff_distribution_percentiles(distribution, values);
    json_t *object = json_object();
    for (size_t i = 0; i < FF_PERCENTILES; i++)
        json_object_set_new(object, ff_percentiles[i].name, json_integer(values[i]));
    return object;
}

static json_t *with_totals(json_t *object, const ff_totals_t *totals) {
    ff_json_set_number(object, "functions", totals->functions);
    FF_EACH_MEASURE (measure, 0) {
        bool is_null = !totals->known[measure] && measure >= FF_FIRST_LATER_MEASURE;
        json_object_set_new(object, ff_measures[measure].name,
                            is_null ? json_null() : json_integer(MAX(totals->values[measure], 0)));
    }
    ff_json_set_number(object, "with_frame", totals->with_frame);
    ff_json_set_number(object, "with_wave", totals->known[FF_MEASURE_WAVE_AFTER]);
    ff_json_set_number(object, "with_scratch", totals->known[FF_MEASURE_SCRATCH]);
    ff_json_set_number(object, "tuned", totals->tuned);
    ff_json_set_number(object, "tuned_to_zero", totals->tuned_to_zero);
    json_object_set_new(object, "reduction_over_llvm", json_integer(ff_reduction_over_llvm(totals->values)));
    ff_json_set_number(object, "above_bound", totals->above_bound);
    json_object_set_new(object, "bytes_above_bound", json_integer(totals->bytes_above_bound));
    json_t *percentiles = json_object();
    FF_EACH_MEASURE (measure, FF_WITH_PERCENTILES)
        json_object_set_new(percentiles, ff_measures[measure].name,
                            percentiles_of(&totals->distributions[measure]));
    json_object_set_new(object, "percentiles", percentiles);
    return object;
}

static json_t *groups_of(const char *key, const ff_totals_t *groups) {
    json_t *list = json_array();
    FF_EACH (totals, groups)
        json_array_append_new(list, with_totals(json_pack("{so}", key, ff_json_text(totals->name)), totals));
    return list;
}

static void add_groups(json_t *report, const ff_stats_t *stats) {
    json_t *passes = json_array();
    FF_EACH (totals, stats->passes)
        json_array_append_new(passes, json_pack("{sssssIsIsIsI}", "pass", ff_pass_name(totals->pass), "stage",
                                                ff_stage_name(totals->stage), "functions",
                                                (json_int_t)totals->functions, "frame_saved",
                                                (json_int_t)totals->saved.frame, "lanes_saved",
                                                (json_int_t)totals->saved.lanes, "copies_saved",
                                                (json_int_t)totals->saved.copies));
    json_object_set_new(report, "by_stage", groups_of("stage", stats->stages));
    json_object_set_new(report, "by_gpu", groups_of("gpu", stats->gpus));
    json_object_set_new(report, "by_pass", passes);
}

GString *ff_stats_json(const ff_stats_t *stats) {
    static const char *const lists[] = {
        [FF_LIST_FRAMES] = "largest_frames",    [FF_LIST_SCRATCH] = "largest_scratch",
        [FF_LIST_SAVINGS] = "largest_savings",  [FF_LIST_ABOVE_BOUND] = "furthest_from_bound",
        [FF_LIST_TUNED] = "largest_reductions", [FF_LIST_FAILED] = "failures",
    };
    json_auto_t *report = begin_report(&stats->query);
    json_object_set_new(report, "label", ff_json_text(stats->label));
    ff_json_set_number(report, "modules", stats->modules);
    ff_json_set_number(report, "records",
                       stats->lists[FF_LIST_PAGE].count + stats->lists[FF_LIST_FAILED].count);
    ff_json_set_number(report, "failed", stats->lists[FF_LIST_FAILED].count);
    add_groups(with_totals(report, &stats->latest), stats);
    for (ff_list_t list = 0; list < G_N_ELEMENTS(lists); list++)
        json_object_set_new(report, lists[list], list_of(&stats->lists[list], row_of));
    json_object_set_new(
        report, "budget",
        gate_of(&stats->query, ff_stats_within_budget(stats), &stats->lists[FF_LIST_OVER_BUDGET], row_of));
    return line_of(report);
}

/* diff --------------------------------------------------------------------------------------------------- */

static json_t *changed_row_of(const ff_ranked_t *item) {
    json_t *object = names_of(item->row.entry);
    json_object_set_new(object, "new", json_boolean(item->is_new));
    json_object_set_new(object, "measure", json_string(ff_measures[item->measure].name));
    json_object_set_new(object, "a", ff_json_measure(item->measure, item->old[item->measure]));
    json_object_set_new(object, "b", ff_json_measure(item->measure, item->row.values[item->measure]));
    return object;
}

static json_t *with_changes(json_t *object, const ff_diff_totals_t *changes) {
    const ff_change_t *frames = &changes->of[FF_MEASURE_FRAME_AFTER];
    ff_json_set_number(object, "functions", changes->functions);
    ff_json_set_number(object, "affected", frames->helped + frames->hurt);
    ff_json_set_number(object, "helped", frames->helped);
    ff_json_set_number(object, "hurt", frames->hurt);
    FF_EACH_MEASURE (measure, 0) {
        const ff_change_t *change = &changes->of[measure];
        json_object_set_new(object, ff_measures[measure].name,
                            json_pack("{sIsIsIsIsIsIsI}", "a", (json_int_t)change->total[FF_SIDE_A], "b",
                                      (json_int_t)change->total[FF_SIDE_B], "affected_a",
                                      (json_int_t)change->affected[FF_SIDE_A], "affected_b",
                                      (json_int_t)change->affected[FF_SIDE_B], "functions",
                                      (json_int_t)change->functions, "helped", (json_int_t)change->helped,
                                      "hurt", (json_int_t)change->hurt));
    }
    return object;
}

static json_t *lists_by_measure(const ff_ranking_t rankings[FF_MEASURE_COUNT]) {
    json_t *object = json_object();
    FF_EACH_MEASURE (measure, FF_LISTED)
        json_object_set_new(object, ff_measures[measure].name, list_of(&rankings[measure], changed_row_of));
    return object;
}

GString *ff_diff_json(const ff_diff_t *diff) {
    static const char *const lists[] = {[FF_DIFF_WENT] = "went",
                                        [FF_DIFF_CAME] = "came",
                                        [FF_DIFF_BROKE] = "broke",
                                        [FF_DIFF_MENDED] = "mended"};
    json_auto_t *report = begin_report(&diff->query);
    json_object_set_new(report, "a", ff_json_text(diff->labels[FF_SIDE_A]));
    json_object_set_new(report, "b", ff_json_text(diff->labels[FF_SIDE_B]));
    with_changes(report, &diff->latest);
    json_t *stages = json_array();
    for (ff_stage_t stage = 0; stage < FF_LABEL_STAGE_COUNT; stage++)
        if (diff->stages[stage].functions > 0)
            json_array_append_new(
                stages, with_changes(json_pack("{ss}", "stage", ff_stage_name(stage)), &diff->stages[stage]));
    json_object_set_new(report, "by_stage", stages);
    json_object_set_new(report, "most_hurt", lists_by_measure(diff->hurt));
    json_object_set_new(report, "most_helped", lists_by_measure(diff->helped));
    for (ff_diff_list_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        json_object_set_new(report, lists[list],
                            json_pack("{sIso}", "count", (json_int_t)diff->lists[list].count, "functions",
                                      list_of(&diff->lists[list], row_of)));
    }
    ff_json_set_number(report, "unmatched", diff->unmatched);
    json_object_set_new(report, "missing", list_of(&diff->lists[FF_DIFF_MISSING], row_of));
    json_object_set_new(report, "accept", ff_json_text(ff_diff_passes_gate(diff) ? NULL : diff->acceptance));
    json_object_set_new(
        report, "gate",
        gate_of(&diff->query, ff_diff_passes_gate(diff), &diff->lists[FF_DIFF_GROWN], changed_row_of));
    return line_of(report);
}

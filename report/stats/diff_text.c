/* In the order of Mesa's shader-db: the functions first and the totals last, where a terminal leaves them. */
#include "report/explain/names.h"
#include "report/stats/diff_gate.h"
#include "report/stats/formats.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_step(GString *out, const char *subject, int64_t old, int64_t new) {
    ff_append_line(out, "%s: %" PRId64 " -> %" PRId64 " (%s)", subject, old, new,
                   old == 0 && new != 0 ? "was 0" : ff_percent_change(old, new).text);
}

static void add_functions(GString *out, const ff_ranking_t *ranking, ff_measure_t measure,
                          const char *verdict) {
    if (FF_COUNT(ranking->items) == 0)
        return;
    const char *meaning = ff_measures[measure].words;
    g_string_append_c(out, '\n');
    FF_EACH (item, ranking->items) {
        const ff_entry_t *entry = item->row.entry;
        g_autofree char *name = ff_demangle(entry->function);
        g_autofree char *subject =
            g_strdup_printf("%s %s: %s: %s [%s, %s]", meaning, verdict, entry->module, name,
                            ff_gpu_title(entry->gpu), ff_stage_name(entry->stage));
        add_step(out, subject, item->old[measure], item->row.values[measure]);
    }
    if (ranking->count > FF_COUNT(ranking->items))
        ff_append_line(out, "%s %s: %" PRIu64 " more", meaning, verdict,
                       ranking->count - FF_COUNT(ranking->items));
}

static void add_totals(GString *out, const ff_change_t *change, ff_measure_t measure) {
    if (change->functions == 0)
        return;
    g_autofree char *total = g_strdup_printf("%s in shared functions", ff_total_words(measure).text);
    g_autofree char *affected = g_strdup_printf("%s in affected functions", ff_measures[measure].words);
    g_string_append_c(out, '\n');
    add_step(out, total, change->total[FF_SIDE_A], change->total[FF_SIDE_B]);
    add_step(out, affected, change->affected[FF_SIDE_A], change->affected[FF_SIDE_B]);
    g_string_append_printf(out, "helped: %" PRIu64 "\nHURT: %" PRIu64 "\n", change->helped, change->hurt);
}

static void add_counts(GString *out, const ff_diff_t *diff) {
    const ff_ranking_t *lists = diff->lists;
    g_string_append_printf(out, "\nwent: %" PRIu64 "\ncame: %" PRIu64 "\n", lists[FF_DIFF_WENT].count,
                           lists[FF_DIFF_CAME].count);
    if (lists[FF_DIFF_BROKE].count + lists[FF_DIFF_MENDED].count > 0) {
        g_string_append_printf(out, "broke: %" PRIu64 "\nmended: %" PRIu64 "\n", lists[FF_DIFF_BROKE].count,
                               lists[FF_DIFF_MENDED].count);
    }
    if (diff->unmatched > 0)
        ff_append_line(out, "records of shared functions that only one label has: %" PRIu64, diff->unmatched);
}

GString *ff_diff_text(const ff_diff_t *diff) {
    GString *out = g_string_new(NULL);
    ff_append_line(out, "%s -> %s: %s in both, each %s", diff->labels[FF_SIDE_A], diff->labels[FF_SIDE_B],
                   ff_counted(diff->latest.functions, "function").text,
                   ff_scope(&diff->query, "latest shared").text);
    /* Nearly any change to a compiler moves some lanes and copies, and listing those would hide these. */
    FF_EACH_MEASURE (measure, FF_LISTED) {
        if (!ff_gate_lists(&diff->query, measure))
            continue;
        add_functions(out, &diff->helped[measure], measure, "helped");
        add_functions(out, &diff->hurt[measure], measure, "HURT");
    }
    /* A verdict names those that broke itself. */
    for (ff_diff_list_t list = 0; list < FF_DIFF_GROWN; list++)
        if (list != FF_DIFF_BROKE || !diff->query.has_gate)
            ff_sheet_append_text(out, ff_diff_list(diff, list));
    ff_sheet_append_text(out, ff_diff_by_stage(diff));
    FF_EACH_MEASURE (measure, FF_SHOWN)
        if (!ff_measure_is(measure, FF_GATED))
            add_totals(out, &diff->latest.of[measure], measure);
    FF_EACH_MEASURE (measure, FF_GATED)
        add_totals(out, &diff->latest.of[measure], measure);
    add_counts(out, diff);
    return out;
}

GString *ff_diff_verdict(const ff_diff_t *diff) {
    GString *out = g_string_new(NULL);
    if (!diff->query.has_gate)
        return out;
    ff_sheet_append_text(out, ff_diff_list(diff, FF_DIFF_BROKE));
    ff_sheet_append_text(out, ff_diff_list(diff, FF_DIFF_GROWN));
    ff_sheet_append_text(out, ff_diff_list(diff, FF_DIFF_MISSING));
    if (diff->acceptance && !ff_diff_passes_gate(diff))
        ff_append_line(g_string_append(out, "\nIf this is intended, accept it with:\n"), "  %s",
                       diff->acceptance);
    g_string_append_c(out, '\n');
    ff_append_line(out, "%s", ff_diff_outcome(diff).text);
    return out;
}

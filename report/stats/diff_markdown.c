/* For a pull request or a job's summary. It is short enough for a comment, of which GitHub takes 65,536
 * characters. */
#include "report/explain/names.h"
#include "report/stats/diff_gate.h"
#include "report/stats/formats.h"
#include "report/stats/words.h"
#include "report/text/escape.h"

#include <inttypes.h>

enum {
    MIN_GATE_ROWS = 30,
    MAX_NAME_CHARACTERS = 160,
};

/* Nothing in a code span is a link, a mention or markup. Only ` can end it, and | its cell. */
static void add_code(GString *out, const char *text) {
    g_autoptr(GString) safe = g_string_new(NULL);
    ff_append_printable(safe, *text ? text : "-");
    if (g_utf8_strlen(safe->str, -1) > MAX_NAME_CHARACTERS) {
        g_string_truncate(safe, g_utf8_offset_to_pointer(safe->str, MAX_NAME_CHARACTERS) - safe->str);
        g_string_append(safe, "...");
    }
    g_string_replace(safe, "`", "\\x60", 0);
    g_string_replace(safe, "|", "\\x7c", 0);
    g_string_append_printf(out, "`%s`", safe->str);
}

static void add_names(GString *out, const ff_entry_t *entry) {
    g_autofree char *function = ff_demangle(entry->function);
    const char *names[] = {function, ff_gpu_title(entry->gpu), entry->module};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        add_code(g_string_append(out, "| "), names[i]);
        g_string_append_c(out, ' ');
    }
}

static void add_change(GString *out, const ff_ranked_t *item) {
    int64_t old = item->old[item->measure];
    int64_t new = item->row.values[item->measure];
    g_string_append_printf(out, "| %s | %" PRId64 " | %" PRId64 " | %+" PRId64 " | %s |\n",
                           ff_measures[item->measure].words, old, new, new - old, ff_gate_note(item));
}

static void add_table(GString *out, const char *title, const ff_ranking_t *ranking, uint32_t most,
                      bool has_changes) {
    uint32_t shown = MIN(FF_COUNT(ranking->items), most);
    if (shown == 0)
        return;
    g_string_append_printf(out, "\n#### %s\n\n| Function | GPU | File | %s\n", title,
                           has_changes
                               ? "Measure | Old | New | Change | Note |\n|---|---|---|---|--:|--:|--:|---|"
                               : "Bytes |\n|---|---|---|--:|");
    FF_EACH_IN (item, ranking->items, ((ff_range_t){0, shown})) {
        add_names(out, item->row.entry);
        if (has_changes)
            add_change(out, item);
        else
            g_string_append_printf(out, "| %" PRId64 " |\n", MAX(item->score, 0));
    }
    if (ranking->count > shown)
        g_string_append_printf(out, "\nAnd %" PRIu64 " more.\n", ranking->count - shown);
}

static void add_totals(GString *out, const ff_diff_t *diff) {
    g_string_append(out, "\n| In both | Old | New | Change | Helped | Hurt |\n|---|--:|--:|--:|--:|--:|\n");
    FF_EACH_MEASURE (measure, FF_LISTED) {
        const ff_change_t *change = &diff->latest.of[measure];
        if (change->functions == 0 ||
            !(ff_gate_lists(&diff->query, measure) || change->helped || change->hurt))
            continue;
        const int64_t *total = change->total;
        g_string_append_printf(out, "| %s | %" PRId64 " | %" PRId64 " | %s | %" PRIu64 " | %" PRIu64 " |\n",
                               ff_total_words(measure).text, total[FF_SIDE_A], total[FF_SIDE_B],
                               ff_percent_change(total[FF_SIDE_A], total[FF_SIDE_B]).text, change->helped,
                               change->hurt);
    }
}

GString *ff_diff_markdown(const ff_diff_t *diff) {
    const ff_query_t *query = &diff->query;
    const ff_ranking_t *lists = diff->lists;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### framefold: %s\n\n",
                    query->has_gate ? ff_diff_outcome(diff).text : "what changed");
    add_code(g_string_append(out, "From "), diff->labels[FF_SIDE_A]);
    add_code(g_string_append(out, " to "), diff->labels[FF_SIDE_B]);
    g_string_append_printf(out, ": %s in both, %" PRIu64 " went and %" PRIu64 " came.\n",
                           ff_counted(diff->latest.functions, "function").text, lists[FF_DIFF_WENT].count,
                           lists[FF_DIFF_CAME].count);
    uint32_t most = MAX(query->top, MIN_GATE_ROWS);
    add_table(out, "Worse than the gate allows", &lists[FF_DIFF_GROWN], most, true);
    add_table(out, "Missing", &lists[FF_DIFF_MISSING], most, false);
    add_table(out, "Broke", &lists[FF_DIFF_BROKE], most, false);
    /* An indented block has no end that a name could hold. */
    if (diff->acceptance && !ff_diff_passes_gate(diff))
        ff_append_line(g_string_append(out, "\nIf this is intended, accept it with:\n\n"), "    %s",
                       diff->acceptance);
    add_totals(out, diff);
    FF_EACH_MEASURE (measure, FF_LISTED) {
        if (!ff_gate_lists(query, measure))
            continue;
        g_autofree char *hurt = g_strconcat("Hurt: ", ff_measures[measure].words, NULL);
        g_autofree char *helped = g_strconcat("Helped: ", ff_measures[measure].words, NULL);
        add_table(out, hurt, &diff->hurt[measure], query->top, true);
        add_table(out, helped, &diff->helped[measure], query->top, true);
    }
    if (!query->fails_on_missing)
        add_table(out, "Went", &lists[FF_DIFF_WENT], query->top, false);
    add_table(out, "Came", &lists[FF_DIFF_CAME], query->top, false);
    return out;
}

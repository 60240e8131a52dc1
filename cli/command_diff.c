#include "cli/source.h"
#include "cli/text.h"
#include "report/stats/diff_gate.h"
#include "report/stats/matching.h"

typedef struct {
    ff_label_report_t request;
    ff_source_t sources[FF_SIDES];
    ff_label_stream_t streams[FF_SIDES];
    ff_diff_t *diff;
    char *acceptance;
} comparison_t;

static void comparison_clear(comparison_t *comparison) {
    g_clear_pointer(&comparison->diff, ff_diff_destroy);
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
        ff_label_stream_clear(&comparison->streams[side]);
        ff_source_clear(&comparison->sources[side]);
    }
    ff_label_report_clear(&comparison->request);
    g_free(comparison->acceptance);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(comparison_t, comparison_clear)

static bool set_gate(ff_query_t *query, char **measures, bool fails_on_missing, GError **error) {
    if (measures && !query->has_gate)
        return FF_FAIL(error, FF_ERROR_USAGE, "--measure says what --fail-on-growth judges; give both");
    for (; measures && *measures; measures++)
        if (!ff_gate_parse_measures(*measures, &query->measures, error))
            return false;
    query->fails_on_missing = fails_on_missing;
    if (fails_on_missing && !query->has_gate) {
        query->has_gate = true;
        query->gate = FF_UNKNOWN;
    }
    return true;
}

static bool find_sources(comparison_t *comparison, char **operands, GError **error) {
    guint count = g_strv_length(operands);
    if (count < FF_SIDES)
        return FF_FAIL(error, FF_ERROR_USAGE, "diff needs %s", ff_command_diff.needs);
    if (count > FF_SIDES)
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", operands[FF_SIDES]);
    ff_source_t *sources = comparison->sources;
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
        if (!ff_source_find(&sources[side], &comparison->request, operands[side], error))
            return false;
    /* A label of an earlier build must not pass in place of the folder that was meant. */
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
        if (sources[side].hides_path && sources[!side].kind != FF_FROM_LABEL &&
            comparison->request.query.has_gate)
            return FF_FAIL(error, FF_ERROR_USAGE, "a gate does not guess what '%s' means", operands[side]);
    return true;
}

/* Beside a file of final figures, a label is read as its export would be. Otherwise it is a stream. */
static bool open_sources(comparison_t *comparison, GError **error) {
    ff_label_report_t *request = &comparison->request;
    bool is_final = false;
    for (ff_source_t *source = comparison->sources; source < comparison->sources + FF_SIDES; source++) {
        if (source->kind != FF_FROM_LABEL && !ff_source_load(source, request, error))
            return false;
        is_final |= source->entries && ff_source_is_final(source);
    }
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
        ff_source_t *source = &comparison->sources[side];
        if (is_final && !source->entries && !ff_source_load(source, request, error))
            return false;
        if (source->entries)
            ff_label_stream_open_entries(&comparison->streams[side], source->entries);
        else if (!ff_label_stream_open(&comparison->streams[side], request, source->name, error))
            return false;
    }
    return true;
}

/* Whether the stream's function is the first of those that are left in both. */
static bool is_next(const ff_label_stream_t *stream, const ff_label_stream_t *other) {
    return stream->function && (!other->function || memcmp(&stream->function->id, &other->function->id,
                                                           sizeof(ff_function_id_t)) <= 0);
}

static ff_entries_t entries_if(bool is_wanted, const ff_label_function_t *function) {
    return is_wanted ? (ff_entries_t){function->entries, function->count} : (ff_entries_t){0};
}

static void take_pairs(const ff_row_pair_t *pairs, void *context) {
    comparison_t *comparison = context;
    ff_diff_add(comparison->diff, pairs);
    if (comparison->request.csv)
        ff_diff_csv_rows(comparison->request.lines, pairs);
    ff_label_report_print_lines(&comparison->request);
}

/* Both sides come in the order of their functions' ids, so one pass matches all that kept their names. */
static bool gather(comparison_t *comparison, GError **error) {
    ff_label_stream_t *a = &comparison->streams[FF_SIDE_A];
    ff_label_stream_t *b = &comparison->streams[FF_SIDE_B];
    g_autoptr(ff_matcher_t) matcher = ff_matcher_new(&comparison->request.query, take_pairs, comparison);
    if (comparison->request.csv)
        ff_diff_csv_header(comparison->request.lines);
    while (a->function || b->function) {
        bool in_a = is_next(a, b);
        bool in_b = is_next(b, a);
        ff_matcher_add(matcher, entries_if(in_a, a->function), entries_if(in_b, b->function));
        if ((in_a && !ff_label_stream_advance(a, error)) || (in_b && !ff_label_stream_advance(b, error)))
            return false;
    }
    ff_matcher_finish(matcher);
    ff_diff_finish(comparison->diff);
    return true;
}

/* A gate that compared nothing must not pass. */
static bool check_overlap(const comparison_t *comparison, GError **error) {
    const ff_diff_t *diff = comparison->diff;
    const char *problem =
        comparison->sources[FF_SIDE_A].entries || comparison->sources[FF_SIDE_B].entries
            ? "the two sides have no function to compare: none has the same name, GPU and stage"
            : "the labels have no function to compare: none has the same module, name, GPU and stage";
    if (diff->lists[FF_DIFF_BROKE].count > 0)
        return true;
    if (diff->latest.functions == 0 && diff->query.has_gate)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s", problem);
    if (diff->latest.functions == 0)
        ff_print_line(stderr, "framefold: warning: %s", problem);
    if (ff_gates_growth(&diff->query) && diff->gate.judged == 0)
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "no function has that measure on both sides: built files have registers, spills and "
                       "occupancy, and only labels have frames");
    if (diff->gate.unjudged > 0)
        ff_print_line(
            stderr, "framefold: warning: the gate left out %zu kernel%s, for which a side lacks the measure",
            (size_t)diff->gate.unjudged, ff_plural(diff->gate.unjudged));
    return true;
}

/* As a shell reads it back. `flag` may be empty, and without a word nothing is added. */
static void add_word(GString *command, const char *flag, const char *word) {
    if (!word)
        return;
    bool is_plain = true;
    for (const char *at = word; *at; at++)
        is_plain &= g_ascii_isalnum(*at) || strchr("_-+./:@", *at);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, "%s %s", flag, quoted);
}

/* The command that makes the new side the baseline. */
static char *acceptance_of(const comparison_t *comparison, char **operands) {
    const ff_source_t *old = &comparison->sources[FF_SIDE_A];
    const ff_source_t *new = &comparison->sources[FF_SIDE_B];
    bool is_label = old->kind == FF_FROM_LABEL;
    GString *command = g_string_new(is_label ? "framefold import" : "framefold export");
    add_word(command, "", operands[FF_SIDE_B]);
    if (is_label) {
        add_word(command, " --replace --label", old->name);
    } else if (old->kind == FF_FROM_EXPORT && g_file_test(old->name, G_FILE_TEST_IS_REGULAR)) {
        add_word(command, " -o", old->name);
    } else {
        g_string_append(command, " -o baseline.txt");
    }
    const ff_place_flags_t *place = &comparison->request.place;
    if (is_label || new->kind == FF_FROM_LABEL) {
        add_word(command, " --store", place->store);
        add_word(command, " --broker", place->broker);
        add_word(command, " --key", place->key);
        add_word(command, " --broker-key", place->broker_key);
    }
    if (old->kind == FF_FROM_BUILD)
        g_string_append(command, "  # and compare with that file from now on");
    return g_string_free(command, FALSE);
}

static GString *report_of(const comparison_t *comparison) {
    const ff_label_report_t *request = &comparison->request;
    if (request->json || request->markdown)
        return request->json ? ff_diff_json(comparison->diff) : ff_diff_markdown(comparison->diff);
    if (request->html)
        return ff_diff_page(comparison->diff, comparison->streams[FF_SIDE_A].pictures,
                            comparison->streams[FF_SIDE_B].pictures);
    return request->csv ? NULL : ff_diff_text(comparison->diff);
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(comparison_t) comparison = {0};
    ff_label_report_t *request = &comparison.request;
    char **operands = NULL;
    char **measures = NULL;
    gboolean fails_on_missing = FALSE;
    const GOptionEntry entries[] = {
        {"fail-on-growth", 0, 0, G_OPTION_ARG_FILENAME, &request->gate,
         "Fail if a kernel's final scratch, or else a frame, grew by more", "BYTES"},
        {"measure", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &measures,
         "Judge these instead: scratch, spills, registers, occupancy, frame", "NAME,..."},
        {"fail-on-missing", 0, 0, G_OPTION_ARG_NONE, &fails_on_missing, "Fail if a kernel went", NULL},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &request->markdown, "Print Markdown, for a pull request", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_label_report_parse(request, &ff_command_diff, arguments, entries, &operands, error) ||
        !ff_label_report_begin(request, "--fail-on-growth", error) ||
        !set_gate(&request->query, measures, fails_on_missing, error) ||
        !find_sources(&comparison, operands, error) || !open_sources(&comparison, error))
        return FF_EXIT_TROUBLE;
    ff_diff_t *diff =
        ff_diff_new(comparison.sources[FF_SIDE_A].name, comparison.sources[FF_SIDE_B].name, &request->query);
    comparison.diff = diff;
    diff->acceptance = comparison.acceptance = acceptance_of(&comparison, operands);
    if (!gather(&comparison, error) || !check_overlap(&comparison, error) ||
        !ff_label_report_finish(request, report_of(&comparison), ff_diff_verdict(diff), error))
        return FF_EXIT_TROUBLE;
    return ff_diff_passes_gate(diff) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

const ff_command_t ff_command_diff = {
    .name = "diff",
    .arguments = "OLD NEW",
    .needs = "two labels, exports or built files or folders, the old one first",
    .purpose = "Compare two builds, exports or labels: which kernels were helped, and which hurt",
    .examples = "  framefold diff baseline.txt build/ --fail-on-growth 0\n"
                "  framefold diff old.so new.so --fail-on-growth 0 --measure spills,occupancy\n"
                "  framefold diff yesterday nightly --html changes.html",
    .run = run,
};

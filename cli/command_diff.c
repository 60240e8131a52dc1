#include "cli/label_report.h"
#include "cli/text.h"

/* Whether the stream's function is the first of those that are left in both. */
static bool is_next(const ff_label_stream_t *stream, const ff_label_stream_t *other) {
    return stream->function && (!other->function || memcmp(&stream->function->id, &other->function->id,
                                                           sizeof(ff_function_id_t)) <= 0);
}

/* Both labels come in the order of their functions' ids, so one pass matches them. */
static bool gather(ff_label_report_t *request, ff_label_stream_t *a, ff_label_stream_t *b, ff_diff_t *diff,
                   GError **error) {
    bool ok = ff_label_stream_open(a, request, diff->labels[FF_SIDE_A], error) &&
              ff_label_stream_open(b, request, diff->labels[FF_SIDE_B], error);
    if (request->csv)
        ff_diff_csv_header(request->lines);
    ff_row_pair_t *pairs = NULL;
    while (ok && (a->function || b->function)) {
        bool in_a = is_next(a, b);
        bool in_b = is_next(b, a);
        ff_pair_rows(in_a ? a->rows.rows : NULL, in_b ? b->rows.rows : NULL, &pairs);
        ff_diff_add(diff, pairs);
        if (request->csv)
            ff_diff_csv_rows(request->lines, pairs);
        ff_label_report_print_lines(request);
        ok = (!in_a || ff_label_stream_advance(a, error)) && (!in_b || ff_label_stream_advance(b, error));
    }
    arrfree(pairs);
    ff_diff_finish(diff);
    return ok;
}

/* A gate that compared nothing must not pass. */
static bool check_overlap(const ff_diff_t *diff, GError **error) {
    const char *problem =
        "the labels have no function to compare: none has the same module, name, GPU and stage";
    if (diff->latest.functions > 0 || diff->lists[FF_DIFF_BROKE].count > 0)
        return true;
    if (diff->query.has_gate)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s", problem);
    ff_print_line(stderr, "framefold: warning: %s", problem);
    return true;
}

static bool check_labels(char **labels, GError **error) {
    guint count = g_strv_length(labels);
    if (count < FF_SIDES)
        return FF_FAIL(error, FF_ERROR_USAGE, "diff needs %s", ff_command_diff.needs);
    return count == FF_SIDES || FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", labels[FF_SIDES]);
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(ff_label_report_t) request = {0};
    char **labels = NULL;
    const GOptionEntry entries[] = {
        {"fail-on-growth", 0, 0, G_OPTION_ARG_FILENAME, &request.gate,
         "Fail if a frame or a final scratch size grew by more", "BYTES"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_label_report_parse(&request, &ff_command_diff, arguments, entries, &labels, error))
        return FF_EXIT_TROUBLE;
    if (!check_labels(labels, error) || !ff_label_report_begin(&request, "--fail-on-growth", error))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_diff_t) diff = ff_diff_new(labels[FF_SIDE_A], labels[FF_SIDE_B], &request.query);
    g_auto(ff_label_stream_t) a = {0};
    g_auto(ff_label_stream_t) b = {0};
    if (!gather(&request, &a, &b, diff, error) || !check_overlap(diff, error))
        return FF_EXIT_TROUBLE;
    GString *report = request.json ? ff_diff_json(diff) : NULL;
    if (!request.json && !request.csv)
        report = request.html ? ff_diff_page(diff, a.pictures, b.pictures) : ff_diff_text(diff);
    if (!ff_label_report_finish(&request, report, ff_diff_verdict(diff), error))
        return FF_EXIT_TROUBLE;
    return ff_diff_passes_gate(diff) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

const ff_command_t ff_command_diff = {
    .name = "diff",
    .arguments = "OLD NEW",
    .needs = "two labels, the old one first",
    .purpose = "Compare two labelled runs: which frames were helped, and which hurt",
    .examples = "  framefold diff yesterday nightly\n"
                "  framefold diff yesterday nightly --html changes.html\n"
                "  framefold diff main candidate --fail-on-growth 0",
    .run = run,
};

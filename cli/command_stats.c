#include "cli/label_report.h"
#include "cli/options.h"
#include "cli/text.h"

/* The caller frees it. */
static char *last_written_label(const ff_label_report_t *request, GError **error) {
    g_autoptr(GPtrArray) labels = ff_labels_list(request->session, error);
    if (!labels)
        return NULL;
    const ff_label_info_t *last = NULL;
    for (guint i = 0; i < labels->len; i++) {
        const ff_label_info_t *label = labels->pdata[i];
        if (!label->damaged && (!last || label->written >= last->written))
            last = label;
    }
    if (!last) {
        g_autofree char *store = ff_session_options_store(&request->options);
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT,
                    "%s has no %slabel; record one with 'framefold scan PATH --label NAME'",
                    request->options.broker ? request->options.broker : store,
                    labels->len ? "undamaged " : "");
        return NULL;
    }
    ff_print_line(stderr, "framefold: showing '%s', the label that was written last", last->name);
    return g_strdup(last->name);
}

static bool gather(ff_label_report_t *request, ff_label_stream_t *stream, ff_stats_t *stats, GError **error) {
    if (request->csv)
        ff_stats_csv_header(request->lines);
    g_auto(ff_rows_t) rows = {.has_stage = request->query.has_stage, .stage = request->query.stage};
    for (ff_label_stream_open(stream, request, stats->label, error); stream->function;
         ff_label_stream_advance(stream, error)) {
        ff_rows_set(&rows, stream->function->entries, stream->function->count);
        ff_stats_add(stats, rows.rows);
        if (request->csv)
            ff_stats_csv_rows(request->lines, stats->label, rows.rows);
        ff_label_report_print_lines(request);
    }
    if (*error)
        return false;
    if (stats->modules == 0 && request->stage)
        return FF_FAIL(error, FF_ERROR_INPUT, "the label '%s' has nothing at the stage %s", stats->label,
                       request->stage);
    ff_stats_finish(stats);
    return true;
}

static GString *report_of(const ff_label_report_t *request, const ff_stats_t *stats,
                          const ff_picture_t *pictures) {
    if (request->json || request->prometheus)
        return request->json ? ff_stats_json(stats) : ff_stats_prometheus(stats);
    if (request->html)
        return ff_stats_page(stats, pictures);
    return request->csv ? NULL : ff_stats_text(stats);
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(ff_label_report_t) request = {0};
    char *flag = NULL;
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"label", 0, 0, value, &flag, "Which label (FRAMEFOLD_LABEL); by default the one written last",
         "NAME"},
        {"budget", 0, 0, value, &request.gate, "Fail if a frame or a final scratch size is larger", "BYTES"},
        {"prometheus", 0, 0, G_OPTION_ARG_NONE, &request.prometheus, "Print metrics for Prometheus", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_label_report_parse(&request, &ff_command_stats, arguments, entries, NULL, error) ||
        !ff_label_report_begin(&request, "--budget", error) || !ff_label_report_connect(&request, error))
        return FF_EXIT_TROUBLE;
    const char *given = ff_option_label(flag);
    g_autofree char *label = given ? g_strdup(given) : last_written_label(&request, error);
    if (!label)
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_stats_t) stats = ff_stats_new(label, &request.query);
    g_auto(ff_label_stream_t) stream = {0};
    if (!gather(&request, &stream, stats, error) ||
        !ff_label_report_finish(&request, report_of(&request, stats, stream.pictures),
                                ff_stats_verdict(stats), error))
        return FF_EXIT_TROUBLE;
    return ff_stats_within_budget(stats) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

const ff_command_t ff_command_stats = {
    .name = "stats",
    .arguments = "[--label NAME]",
    .purpose = "Sum up a label, and name the kernels with the most scratch",
    .examples = "  framefold scan build/ --label nightly\n"
                "  framefold stats --label nightly\n"
                "  framefold stats --label nightly --html report.html\n"
                "  framefold stats --label nightly --budget 4096",
    .run = run,
};

#include "cli/inquiry.h"
#include "cli/options.h"
#include "cli/text.h"

/* The caller frees it. */
static char *last_written_label(const ff_inquiry_t *inquiry, GError **error) {
    g_autoptr(GPtrArray) labels = ff_labels_list(inquiry->session, error);
    if (!labels)
        return NULL;
    const ff_label_info_t *last = NULL;
    for (guint i = 0; i < labels->len; i++) {
        const ff_label_info_t *label = labels->pdata[i];
        if (!label->damaged && (!last || label->written >= last->written))
            last = label;
    }
    if (!last) {
        g_autofree char *store = ff_session_options_store(&inquiry->options);
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT,
                    "%s has no %slabel; record one with 'framefold run PATH --label NAME'",
                    inquiry->options.broker ? inquiry->options.broker : store,
                    labels->len ? "undamaged " : "");
        return NULL;
    }
    ff_print_line(stderr, "framefold: showing '%s', the label that was written last", last->name);
    return g_strdup(last->name);
}

static bool gather(ff_inquiry_t *inquiry, ff_stats_t *stats, GError **error) {
    g_autoptr(ff_label_reader_t) reader = ff_label_reader_new(inquiry->session, stats->label, error);
    if (!reader)
        return false;
    g_auto(ff_rows_t) rows = {.has_stage = inquiry->query.has_stage, .stage = inquiry->query.stage};
    if (inquiry->format == FF_FORMAT_CSV)
        ff_stats_csv_header(inquiry->lines);
    for (const ff_label_function_t *function = NULL; (function = ff_label_reader_next(reader, error));) {
        ff_rows_set(&rows, function->entries, function->count);
        ff_stats_add(stats, rows.rows);
        if (inquiry->format == FF_FORMAT_CSV) {
            ff_stats_csv_rows(inquiry->lines, stats->label, rows.rows);
            ff_inquiry_print_lines(inquiry);
        }
    }
    if (*error)
        return false;
    if (stats->modules == 0 && inquiry->stage)
        return FF_FAIL(error, FF_ERROR_INPUT, "the label '%s' has nothing at the stage %s", stats->label,
                       inquiry->stage);
    ff_stats_finish(stats);
    return true;
}

static GString *report_of(ff_inquiry_t *inquiry, const ff_stats_t *stats) {
    switch (inquiry->format) {
    case FF_FORMAT_TEXT:
        return ff_stats_text(stats);
    case FF_FORMAT_JSON:
        return ff_stats_json(stats);
    case FF_FORMAT_PROMETHEUS:
        return ff_stats_prometheus(stats);
    case FF_FORMAT_HTML: {
        ff_picture_t *pictures = ff_inquiry_pictures(inquiry, stats->label);
        GString *page = ff_stats_page(stats, pictures);
        arrfree(pictures);
        return page;
    }
    default:
        return NULL;
    }
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(ff_inquiry_t) inquiry = {0};
    g_autofree char *flag = NULL;
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"label", 0, 0, value, &flag, "Which run (FRAMEFOLD_LABEL); by default the one written last", "NAME"},
        {"budget", 0, 0, value, &inquiry.gate, "Fail if a frame or a final scratch size is larger", "BYTES"},
        {"prometheus", 0, 0, G_OPTION_ARG_NONE, &inquiry.prometheus, "Print metrics for Prometheus", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_inquiry_parse(&inquiry, &ff_command_stats, arguments, entries, NULL, error))
        return FF_EXIT_TROUBLE;
    if (!ff_inquiry_begin(&inquiry, "--budget", error))
        return FF_EXIT_TROUBLE;
    const char *given = ff_option_label(flag);
    g_autofree char *label = given ? g_strdup(given) : last_written_label(&inquiry, error);
    if (!label)
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_stats_t) stats = ff_stats_new(label, &inquiry.query);
    if (!gather(&inquiry, stats, error) ||
        !ff_inquiry_finish(&inquiry, report_of(&inquiry, stats), ff_stats_verdict(stats), error))
        return FF_EXIT_TROUBLE;
    return ff_stats_within_budget(stats) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

const ff_command_t ff_command_stats = {
    .name = "stats",
    .arguments = "[--label NAME]",
    .purpose = "Sum up a labelled run, and name its largest frames",
    .examples = "  framefold run shaders --label nightly\n"
                "  framefold stats --label nightly\n"
                "  framefold stats --label nightly --html report.html\n"
                "  framefold stats --label nightly --budget 4096",
    .run = run,
};

#include "cli/inquiry.h"
#include "cli/text.h"

/* One of the two labels, as it is read. */
typedef struct {
    ff_label_reader_t *reader;
    const ff_label_function_t *next; /* NULL at the end */
    ff_rows_t rows;
} stream_t;

static void clear_stream(stream_t *stream) {
    g_clear_pointer(&stream->reader, ff_label_reader_destroy);
    ff_rows_clear(&stream->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stream_t, clear_stream)

static bool advance(stream_t *stream, GError **error) {
    stream->next = ff_label_reader_next(stream->reader, error);
    return !*error;
}

static bool open_stream(stream_t *stream, const ff_inquiry_t *inquiry, const char *label, GError **error) {
    stream->rows = (ff_rows_t){.has_stage = inquiry->query.has_stage, .stage = inquiry->query.stage};
    stream->reader = ff_label_reader_new(inquiry->session, label, error);
    return stream->reader && advance(stream, error);
}

/* Whether the stream's next function is the first of those that are left in both. */
static bool is_due(const stream_t *stream, const stream_t *other) {
    return stream->next &&
           (!other->next || memcmp(&stream->next->id, &other->next->id, sizeof stream->next->id) <= 0);
}

static const ff_row_t *rows_of(stream_t *stream) {
    ff_rows_set(&stream->rows, stream->next->entries, stream->next->count);
    return stream->rows.rows;
}

/* Both labels come in the order of their functions' ids, so one pass matches them. */
static bool gather(ff_inquiry_t *inquiry, ff_diff_t *diff, GError **error) {
    g_auto(stream_t) a = {0};
    g_auto(stream_t) b = {0};
    bool is_well = open_stream(&a, inquiry, diff->labels[FF_SIDE_A], error) &&
                   open_stream(&b, inquiry, diff->labels[FF_SIDE_B], error);
    if (inquiry->format == FF_FORMAT_CSV)
        ff_diff_csv_header(inquiry->lines);
    ff_row_pair_t *pairs = NULL;
    while (is_well && (a.next || b.next)) {
        bool in_a = is_due(&a, &b);
        bool in_b = is_due(&b, &a);
        ff_pair_rows(in_a ? rows_of(&a) : NULL, in_b ? rows_of(&b) : NULL, &pairs);
        ff_diff_add(diff, pairs);
        if (inquiry->format == FF_FORMAT_CSV) {
            ff_diff_csv_rows(inquiry->lines, pairs);
            ff_inquiry_print_lines(inquiry);
        }
        is_well = (!in_a || advance(&a, error)) && (!in_b || advance(&b, error));
    }
    arrfree(pairs);
    ff_diff_finish(diff);
    return is_well;
}

static GString *report_of(ff_inquiry_t *inquiry, const ff_diff_t *diff) {
    switch (inquiry->format) {
    case FF_FORMAT_TEXT:
        return ff_diff_text(diff);
    case FF_FORMAT_JSON:
        return ff_diff_json(diff);
    case FF_FORMAT_HTML: {
        ff_picture_t *a = ff_inquiry_pictures(inquiry, diff->labels[FF_SIDE_A]);
        ff_picture_t *b = ff_inquiry_pictures(inquiry, diff->labels[FF_SIDE_B]);
        GString *page = ff_diff_page(diff, a, b);
        arrfree(a);
        arrfree(b);
        return page;
    }
    default:
        return NULL;
    }
}

/* A gate that compared nothing must not pass. */
static bool check_overlap(const ff_diff_t *diff, GError **error) {
    const char *problem =
        "the labels have no function to compare: none has the same module, name, GPU and stage";
    if (ff_diff_shared(diff) > 0 || diff->lists[FF_DIFF_BROKE].count > 0)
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
    g_auto(ff_inquiry_t) inquiry = {0};
    g_auto(GStrv) labels = NULL;
    const GOptionEntry entries[] = {
        {"fail-on-growth", 0, 0, G_OPTION_ARG_FILENAME, &inquiry.gate,
         "Fail if a frame or a final scratch size grew by more", "BYTES"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_inquiry_parse(&inquiry, &ff_command_diff, arguments, entries, &labels, error))
        return FF_EXIT_TROUBLE;
    if (!check_labels(labels, error) || !ff_inquiry_begin(&inquiry, "--fail-on-growth", error))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_diff_t) diff = ff_diff_new(labels[FF_SIDE_A], labels[FF_SIDE_B], &inquiry.query);
    if (!gather(&inquiry, diff, error) || !check_overlap(diff, error) ||
        !ff_inquiry_finish(&inquiry, report_of(&inquiry, diff), ff_diff_verdict(diff), error))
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

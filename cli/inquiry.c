#include "cli/inquiry.h"

#include "cli/options.h"
#include "cli/text.h"
#include "client/input/files.h"

enum {
    SHORT_LIST = 10,
    LONG_LIST = 100,
    LONGEST_LIST = 100000,
    WRITE_BYTES = 64 << 10,
};

bool ff_inquiry_parse(ff_inquiry_t *inquiry, const ff_command_t *command, char **arguments,
                      const GOptionEntry *entries, char ***operands, GError **error) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry common[] = {
        {"stage", 0, 0, value, &inquiry->stage, "Only locals, copies, sgpr-spills or vgpr-spills", "NAME"},
        {"top", 0, 0, value, &inquiry->top, "Name this many functions in a list; 10, or 100 in JSON", "N"},
        {"json", 0, 0, none, &inquiry->json, "Print one JSON object", NULL},
        {"csv", 0, 0, none, &inquiry->csv, "Print a line of CSV for each function and stage", NULL},
        {"html", 0, 0, value, &inquiry->html, "Write a page that works offline", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, common, ff_place_options(&inquiry->place), NULL};
    return ff_options_parse(command, arguments, tables, operands, error);
}

static bool choose_format(ff_inquiry_t *inquiry, GError **error) {
    const struct {
        const char *option;
        bool is_given;
    } formats[] = {
        [FF_FORMAT_JSON] = {"--json", inquiry->json},
        [FF_FORMAT_CSV] = {"--csv", inquiry->csv},
        [FF_FORMAT_PROMETHEUS] = {"--prometheus", inquiry->prometheus},
        [FF_FORMAT_HTML] = {"--html", inquiry->html != NULL},
    };
    for (ff_format_t format = 0; format < G_N_ELEMENTS(formats); format++) {
        if (!formats[format].is_given)
            continue;
        if (inquiry->format != FF_FORMAT_TEXT) {
            return FF_FAIL(error, FF_ERROR_USAGE, "give %s or %s, not both", formats[inquiry->format].option,
                           formats[format].option);
        }
        inquiry->format = format;
    }
    return true;
}

static bool make_query(ff_inquiry_t *inquiry, const char *gate_option, GError **error) {
    uint64_t top = inquiry->format == FF_FORMAT_JSON ? LONG_LIST : SHORT_LIST;
    uint64_t gate = 0;
    if (!ff_option_number("--top", inquiry->top, 0, LONGEST_LIST, &top, error) ||
        !ff_option_number(gate_option, inquiry->gate, 0, UINT32_MAX, &gate, error))
        return false;
    inquiry->query = (ff_query_t){
        .has_stage = inquiry->stage != NULL,
        .top = (uint32_t)top,
        .page_rows = inquiry->format == FF_FORMAT_HTML ? FF_PAGE_ROWS : 0,
        .has_gate = inquiry->gate != NULL,
        .gate = (int64_t)gate,
    };
    return !inquiry->stage || ff_option_stage(inquiry->stage, &inquiry->query.stage, error);
}

bool ff_inquiry_begin(ff_inquiry_t *inquiry, const char *gate_option, GError **error) {
    inquiry->options = (ff_session_options_t){.without_worker = true, .without_fallback = true};
    if (!choose_format(inquiry, error) || !make_query(inquiry, gate_option, error) ||
        !ff_place_resolve(&inquiry->place, &inquiry->options, error))
        return false;
    inquiry->lines = g_string_new(NULL);
    inquiry->kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    inquiry->session = ff_session_new(&inquiry->options, error);
    return inquiry->session != NULL;
}

void ff_inquiry_print_lines(ff_inquiry_t *inquiry) {
    if (inquiry->lines->len < WRITE_BYTES)
        return;
    fputs(inquiry->lines->str, stdout);
    g_string_truncate(inquiry->lines, 0);
}

ff_picture_t *ff_inquiry_pictures(ff_inquiry_t *inquiry, const char *label) {
    g_autoptr(GError) error = NULL;
    GPtrArray *bodies = ff_label_kept_bodies(inquiry->session, label, &error);
    if (!bodies) {
        ff_print_line(stderr, "framefold: warning: the page lacks pictures: %s", error->message);
        return NULL;
    }
    g_ptr_array_add(inquiry->kept, bodies);
    ff_picture_t *pictures = NULL;
    for (guint i = 0; i < bodies->len; i++) {
        const ff_kept_body_t *kept = bodies->pdata[i];
        arrput(pictures, ((ff_picture_t){kept->entry, kept->body, kept->recipe}));
    }
    return pictures;
}

bool ff_inquiry_finish(ff_inquiry_t *inquiry, GString *report, GString *verdict, GError **error) {
    g_autoptr(GString) owned_report = report;
    g_autoptr(GString) owned_verdict = verdict;
    if (inquiry->html && !g_str_equal(inquiry->html, "-")) {
        if (!ff_file_replace(inquiry->html, owned_report, error))
            return false;
    } else {
        fputs((report ? report : inquiry->lines)->str, stdout);
    }
    fflush(stdout);
    fputs(owned_verdict->str, inquiry->format == FF_FORMAT_TEXT ? stdout : stderr);
    return true;
}

void ff_inquiry_clear(ff_inquiry_t *inquiry) {
    g_clear_pointer(&inquiry->kept, g_ptr_array_unref);
    g_clear_pointer(&inquiry->session, ff_session_destroy);
    if (inquiry->lines)
        g_string_free(inquiry->lines, TRUE);
    ff_place_flags_clear(&inquiry->place);
    g_free(inquiry->stage);
    g_free(inquiry->top);
    g_free(inquiry->gate);
    g_free(inquiry->html);
}

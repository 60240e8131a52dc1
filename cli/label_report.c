#include "cli/label_report.h"

#include "cli/options.h"
#include "cli/text.h"
#include "client/draft.h"
#include "compiler/objects/scan.h"

enum {
    SHORT_LIST = 10,
    LONG_LIST = 100,
    LONGEST_LIST = 100000,
    WRITE_BYTES = 64 << 10,
};

bool ff_label_report_parse(ff_label_report_t *request, const ff_command_t *command, char **arguments,
                           const GOptionEntry *entries, char ***operands, GError **error) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry common[] = {
        {"stage", 0, 0, value, &request->stage, "Only locals, copies, sgpr-spills, vgpr-spills or final",
         "NAME"},
        {"top", 0, 0, value, &request->top, "Name this many functions in a list; 10, or 100 in JSON", "N"},
        {"json", 0, 0, none, &request->json, "Print one JSON object", NULL},
        {"csv", 0, 0, none, &request->csv, "Print a line of CSV for each function and stage", NULL},
        {"html", 0, 0, value, &request->html, "Write a page that works offline", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, common, ff_place_options(&request->place), NULL};
    return ff_options_parse(command, arguments, tables, operands, error);
}

static bool check_format(const ff_label_report_t *request, GError **error) {
    const char *options[] = {request->json ? "--json" : NULL, request->csv ? "--csv" : NULL,
                             request->prometheus ? "--prometheus" : NULL, request->html ? "--html" : NULL,
                             request->markdown ? "--markdown" : NULL};
    const char *given = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (given && options[i])
            return FF_FAIL(error, FF_ERROR_USAGE, "give %s or %s, not both", given, options[i]);
        given = given ? given : options[i];
    }
    return true;
}

static bool make_query(ff_label_report_t *request, const char *gate_option, GError **error) {
    uint64_t top = request->json ? LONG_LIST : SHORT_LIST;
    uint64_t gate = 0;
    if (!ff_option_number("--top", request->top, 0, LONGEST_LIST, &top, error) ||
        !ff_option_number(gate_option, request->gate, 0, UINT32_MAX, &gate, error))
        return false;
    request->query = (ff_query_t){
        .has_stage = request->stage != NULL,
        .top = (uint32_t)top,
        .page_rows = request->html ? FF_PAGE_ROWS : 0,
        .has_gate = request->gate != NULL,
        .gate = (int64_t)gate,
    };
    return !request->stage ||
           ff_option_stage(request->stage, FF_LABEL_STAGE_COUNT, &request->query.stage, error);
}

const char *ff_label_report_file(const ff_label_report_t *request) {
    const char *file = request->html ? request->html : request->output;
    return g_strcmp0(file, "-") == 0 ? NULL : file;
}

/* A built file may be an input by way of its folder. */
static bool check_file(const ff_label_report_t *request, GError **error) {
    const char *file = ff_label_report_file(request);
    if (file && ff_is_built_file(file))
        return FF_FAIL(error, FF_ERROR_USAGE, "%s is a built file, which %s would replace", file,
                       request->html ? "--html" : "-o");
    g_autofree char *store = ff_session_options_store(&request->options);
    g_autofree char *labels = g_build_filename(store, "data.mdb", NULL);
    return ff_output_spares(file, labels, error) &&
           ff_output_spares(file, request->options.keys.key, error) &&
           ff_output_spares(file, request->options.keys.broker_key, error);
}

bool ff_label_report_begin(ff_label_report_t *request, const char *gate_option, GError **error) {
    request->options = (ff_session_options_t){.without_worker = true, .without_fallback = true};
    if (!check_format(request, error) || !make_query(request, gate_option, error) ||
        !ff_place_resolve(&request->place, &request->options, error) || !check_file(request, error))
        return false;
    request->lines = g_string_new(NULL);
    return true;
}

bool ff_label_report_connect(ff_label_report_t *request, GError **error) {
    if (!request->session)
        request->session = ff_session_new(&request->options, error);
    return request->session != NULL;
}

ff_label_reader_t *ff_label_report_open_label(ff_label_report_t *request, const char *label, GError **error) {
    return ff_label_report_connect(request, error) ? ff_label_reader_new(request->session, label, error)
                                                   : NULL;
}

void ff_label_report_print_lines(ff_label_report_t *request) {
    if (request->lines->len < WRITE_BYTES)
        return;
    fputs(request->lines->str, stdout);
    g_string_truncate(request->lines, 0);
}

static bool has_names_of(const ff_entry_t *a, const ff_entry_t *b) {
    return g_str_equal(a->function, b->function) && g_str_equal(a->gpu, b->gpu) &&
           g_str_equal(a->module, b->module);
}

static const ff_label_function_t *next_in_memory(ff_label_stream_t *stream) {
    ff_label_function_t *function = &stream->current;
    const ff_entry_t *first = function->entries + function->count;
    size_t left = FF_COUNT(stream->entries) - (size_t)(first - stream->entries);
    if (left == 0)
        return NULL;
    *function = (ff_label_function_t){ff_entry_function_id(first), first, 1};
    while (function->count < left && has_names_of(first, &first[function->count]))
        function->count++;
    return function;
}

bool ff_label_stream_advance(ff_label_stream_t *stream, GError **error) {
    stream->function = stream->reader ? ff_label_reader_next(stream->reader, error) : next_in_memory(stream);
    return !*error;
}

typedef struct {
    ff_function_id_t id;
    guint index;
} place_t;

static int by_place(const void *first, const void *second) {
    const place_t *a = first;
    const place_t *b = second;
    int order = memcmp(&a->id, &b->id, sizeof a->id);
    return order ? order : FF_COMPARE(a->index, b->index);
}

void ff_label_stream_open_entries(ff_label_stream_t *stream, const GPtrArray *entries) {
    place_t *places = NULL;
    for (guint i = 0; i < entries->len; i++)
        arrput(places, ((place_t){ff_entry_function_id(entries->pdata[i]), i}));
    FF_SORT(places, by_place);
    arrsetcap(stream->entries, entries->len);
    FF_EACH (place, places)
        arrput(stream->entries, *(const ff_entry_t *)entries->pdata[place->index]);
    arrfree(places);
    stream->current.entries = stream->entries;
    stream->function = next_in_memory(stream);
}

bool ff_label_stream_open(ff_label_stream_t *stream, ff_label_report_t *request, const char *label,
                          GError **error) {
    stream->reader = ff_label_report_open_label(request, label, error);
    g_autoptr(GError) failure = NULL;
    if (stream->reader && request->html &&
        !(stream->kept = ff_label_kept_bodies(request->session, label, &failure)))
        ff_print_line(stderr, "framefold: warning: the page lacks pictures: %s", failure->message);
    for (guint i = 0; stream->kept && i < stream->kept->len; i++) {
        const ff_kept_body_t *kept = stream->kept->pdata[i];
        arrput(stream->pictures, ((ff_picture_t){kept->entry, kept->body, kept->recipe, kept->variables}));
    }
    return stream->reader && ff_label_stream_advance(stream, error);
}

void ff_label_stream_clear(ff_label_stream_t *stream) {
    g_clear_pointer(&stream->reader, ff_label_reader_destroy);
    g_clear_pointer(&stream->kept, g_ptr_array_unref);
    arrfree(stream->pictures);
    arrfree(stream->entries);
}

bool ff_label_report_finish(ff_label_report_t *request, GString *report, GString *verdict, GError **error) {
    g_autoptr(GString) owned_report = report;
    g_autoptr(GString) owned_verdict = verdict;
    if (ff_label_report_file(request)) {
        if (!ff_file_replace(request->html, owned_report, error))
            return false;
    } else {
        fputs((report ? report : request->lines)->str, stdout);
    }
    fflush(stdout);
    bool is_text =
        !(request->json || request->csv || request->prometheus || request->html || request->markdown);
    fputs(owned_verdict->str, is_text ? stdout : stderr);
    return true;
}

void ff_label_report_clear(ff_label_report_t *request) {
    g_clear_pointer(&request->session, ff_session_destroy);
    if (request->lines)
        g_string_free(request->lines, TRUE);
}

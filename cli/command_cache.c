#include "cli/options.h"
#include "cli/text.h"
#include "compiler/launcher/counters.h"
#include "report/text/json.h"
#include "store/upkeep.h"

#include <inttypes.h>

typedef enum {
    INFO,
    VERIFY,
    TRIM,
    CLEAR,
    ACTION_COUNT
} action_t;

typedef struct {
    action_t action;
    const char *directory;
    uint64_t max_size; /* 0 keeps the cap */
    ff_store_info_t info;
    uint64_t counts[FF_COUNTER_COUNT]; /* of the launcher */
    uint64_t damaged;
    uint64_t removed;
} request_t;

static bool removes(action_t action) {
    return action == TRIM || action == CLEAR;
}

static bool parse_request(char **words, const char *max_size, request_t *request, GError **error) {
    static const char *const names[ACTION_COUNT] = {"info", "verify", "trim", "clear"};
    request->action = 0;
    while (request->action < ACTION_COUNT && !g_str_equal(words[0], names[request->action]))
        request->action++;
    if (request->action == ACTION_COUNT)
        return FF_FAIL(error, FF_ERROR_USAGE, "'%s' is none of info, verify, trim and clear", words[0]);
    if (words[1])
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", words[1]);
    if (max_size && request->action != TRIM)
        return FF_FAIL(error, FF_ERROR_USAGE, "--max-size goes with 'cache trim'");
    return !max_size || ff_size_parse(max_size, &request->max_size, error);
}

static bool carry_out(request_t *request, GError **error) {
    g_autoptr(ff_store_t) store = ff_store_open(request->directory, error);
    if (!store || !ff_store_info(store, &request->info, error) ||
        (request->max_size && !ff_store_set_max_size(store, request->max_size, error)) ||
        (request->action == VERIFY && !ff_store_verify(store, &request->damaged, error)) ||
        (request->action == TRIM && !ff_store_trim(store, error)) ||
        (request->action == CLEAR && !ff_store_clear(store, error)))
        return false;
    if (!removes(request->action))
        return true;

    g_clear_pointer(&store, ff_store_destroy);
    g_autoptr(GError) obstacle = NULL;
    if (!ff_store_compact(request->directory, &obstacle))
        ff_print_line(stderr, "framefold: warning: %s; the freed space stays in its file", obstacle->message);

    uint64_t records_before = request->info.records;
    store = ff_store_open(request->directory, error);
    if (!store || !ff_store_info(store, &request->info, error))
        return false;
    request->removed = records_before - MIN(records_before, request->info.records);
    return true;
}

static void print_json(const request_t *request) {
    const ff_store_info_t *info = &request->info;
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "store", ff_json_text(request->directory));
    ff_json_set_number(object, "records", info->records);
    ff_json_set_number(object, "facts", info->facts);
    ff_json_set_number(object, "size", info->size);
    ff_json_set_number(object, "max_size", info->max_size);
    ff_json_set_number(object, "file_size", info->file_size);
    ff_json_set_number(object, "labels", info->labels);
    ff_json_set_number(object, "label_entries", info->label_entries);
    json_t *launcher = json_object();
    for (size_t i = 0; i < FF_COUNTER_COUNT; i++)
        ff_json_set_number(launcher, ff_counters[i].name, request->counts[i]);
    json_object_set_new(object, "launcher", launcher);
    if (request->action == VERIFY)
        ff_json_set_number(object, "damaged", request->damaged);
    if (removes(request->action))
        ff_json_set_number(object, "removed", request->removed);
    ff_json_print_line(object);
}

/* GLib puts a no-break space before the unit, which neither --max-size nor a script would take. */
static char *format_size(uint64_t bytes) {
    g_autofree char *text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    return g_utf8_normalize(text, -1, G_NORMALIZE_ALL);
}

static void print_text(const request_t *request) {
    const ff_store_info_t *info = &request->info;
    g_autofree char *size = format_size(info->size);
    g_autofree char *max_size = format_size(info->max_size);
    g_autofree char *file_size = format_size(info->file_size);
    ff_print_line(stdout, "store    %s", request->directory);
    printf("records  %" PRIu64 "\n", info->records);
    printf("history  %" PRIu64 " fact%s\n", info->facts, ff_plural(info->facts));
    printf("size     %s of %s\n", size, max_size);
    printf("labels   %" PRIu64 ", with %" PRIu64 " entr%s\n", info->labels, info->label_entries,
           info->label_entries == 1 ? "y" : "ies");
    printf("on disk  %s\n", file_size);
    for (size_t i = 0; i < FF_COUNTER_COUNT; i++)
        if (request->counts[i] > 0)
            printf("launcher %" PRIu64 " %s%s\n", request->counts[i],
                   i >= FF_COUNTER_NO_DEVICE_CODE ? "passed through: " : "", ff_counters[i].words);
    if (request->action == VERIFY)
        printf("damaged  %" PRIu64 "\n", request->damaged);
    if (removes(request->action))
        printf("removed  %" PRIu64 "\n", request->removed);
}

static ff_exit_t run(char **arguments, GError **error) {
    char *store_flag = NULL;
    char *max_size = NULL;
    char **words = NULL;
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"store", 0, 0, G_OPTION_ARG_FILENAME, &store_flag, "The store in DIR (FRAMEFOLD_STORE)", "DIR"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size, "With trim: the cap from now on", "SIZE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_options_parse(&ff_command_cache, arguments, (const GOptionEntry *[]){entries, NULL}, &words,
                          error))
        return FF_EXIT_TROUBLE;
    g_autofree char *directory = ff_option_store(store_flag);
    request_t request = {.directory = directory};
    if (!parse_request(words, max_size, &request, error) || !carry_out(&request, error))
        return FF_EXIT_TROUBLE;
    ff_counters_read(directory, request.counts);
    (json ? print_json : print_text)(&request);
    return request.damaged > 0 ? FF_EXIT_FAILED : FF_EXIT_OK;
}

const ff_command_t ff_command_cache = {
    .name = "cache",
    .arguments = "info|verify|trim|clear",
    .needs = "one of info, verify, trim and clear",
    .purpose = "Show, check, shrink or empty a store",
    .examples = "  framefold cache info\n"
                "  framefold cache verify --store results\n"
                "  framefold cache trim --max-size 500M",
    .run = run,
};

/* `check`. It needs no broker and no store: a verdict is always reached anew. */
#include "cli/file_pairs.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/text.h"
#include "client/run/in_order.h"
#include "report/text/json.h"

typedef struct {
    ff_mir_options_t reading;
    uint32_t threads;
    gboolean json;
    ff_file_pairs_t pairs;
    ff_progress_t progress;
    size_t counts[FF_FINDING_KIND_COUNT];
} check_t;

static void clear_check(check_t *check) {
    ff_file_pairs_clear(&check->pairs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_t, clear_check)

static void print_finding(const ff_finding_t *finding) {
    const ff_location_t *places = finding->places;
    if (finding->kind == FF_FINDING_ERROR) {
        ff_print_error(finding->reason, finding->function);
    } else {
        ff_print_line(stderr, "%s:%u: %s: %s (in %s)", places[0].file, places[0].line,
                      finding->kind == FF_FINDING_UNSOUND ? "unsound" : "cannot tell", finding->reason,
                      finding->function);
        ff_print_line(stderr, "%s:%u: note: this is the other place", places[1].file, places[1].line);
    }
}

static void print_json(const ff_comparison_t *comparison, const ff_finding_t *finding) {
    static const char *const verdicts[] = {[FF_FINDING_SOUND] = "sound",
                                           [FF_FINDING_UNSOUND] = "unsound",
                                           [FF_FINDING_CANNOT_TELL] = "cannot-tell",
                                           [FF_FINDING_ERROR] = "error"};
    json_t *places = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(finding->places) && finding->places[i].file; i++) {
        json_array_append_new(places, json_pack("{sosI}", "file", ff_json_text(finding->places[i].file),
                                                "line", (json_int_t)finding->places[i].line));
    }
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "before", ff_json_text(comparison->before ? comparison->before->path : NULL));
    json_object_set_new(object, "after", ff_json_text(comparison->after ? comparison->after->path : NULL));
    json_object_set_new(object, "function", ff_json_text(finding->function));
    json_object_set_new(object, "stage", ff_json_text(finding->stage));
    json_object_set_new(object, "verdict", json_string(verdicts[finding->kind]));
    json_object_set_new(object, "reason", ff_json_text(finding->reason));
    json_object_set_new(object, "places", places);
    ff_json_print_line(object);
}

static uint64_t size_of(uint32_t index, void *check) {
    const ff_input_t *before = ((const check_t *)check)->pairs.comparisons[index].before;
    return before ? before->size : 0;
}

static bool report(uint32_t index, void *outcome, void *context) {
    ff_comparison_t *comparison = outcome;
    check_t *check = context;
    FF_EACH (finding, comparison->findings) {
        check->counts[finding->kind]++;
        if (check->json || finding->kind != FF_FINDING_SOUND)
            ff_progress_hide(&check->progress);
        if (finding->kind != FF_FINDING_SOUND)
            print_finding(finding);
        if (check->json)
            print_json(comparison, finding);
    }
    fflush(stdout);
    ff_progress_advance(&check->progress, size_of(index, check));
    ff_comparison_clear(comparison);
    return true;
}

static ff_request_t *compare(uint32_t index, void **state, void *context) {
    check_t *check = context;
    *state = &check->pairs.comparisons[index];
    ff_comparison_run(*state, &check->reading);
    return NULL;
}

static void compare_all(check_t *check) {
    uint32_t count = FF_COUNT(check->pairs.comparisons);
    ff_progress_start(&check->progress, count, check->pairs.before.bytes);
    ff_in_order_run(&(ff_in_order_t){count, check->threads, .size = size_of, compare, report, check});
    ff_progress_hide(&check->progress);
}

static bool summarise(const check_t *check) {
    const size_t *counts = check->counts;
    size_t files = FF_COUNT(check->pairs.comparisons);
    fprintf(check->json ? stderr : stdout,
            "%zu file%s: %zu function%s sound, %zu unsound, %zu cannot tell, %zu error%s\n", files,
            ff_plural(files), counts[FF_FINDING_SOUND], ff_plural(counts[FF_FINDING_SOUND]),
            counts[FF_FINDING_UNSOUND], counts[FF_FINDING_CANNOT_TELL], counts[FF_FINDING_ERROR],
            ff_plural(counts[FF_FINDING_ERROR]));
    return counts[FF_FINDING_UNSOUND] + counts[FF_FINDING_CANNOT_TELL] + counts[FF_FINDING_ERROR] == 0;
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(check_t) check = {0};
    char **paths = NULL;
    char *threads = NULL;
    char *stage = NULL;
    char *gpu = NULL;
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry options[] = {
        {"jobs", 'j', 0, value, &threads, "Use N threads; by default one per processor", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &check.json, "Print a line of JSON for each function", NULL},
        {"stage", 0, 0, value, &stage, "BEFORE's: locals, copies, sgpr-spills or vgpr-spills", "NAME"},
        {"mcpu", 0, 0, value, &gpu, "The GPU, for functions that name none", "GPU"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_options_parse(&ff_command_check, arguments, (const GOptionEntry *[]){options, NULL}, &paths,
                          error) ||
        !ff_option_threads(threads, &check.threads, error) ||
        !ff_option_mir(stage, gpu, &check.reading, error) || !ff_file_pairs_find(&check.pairs, paths, error))
        return FF_EXIT_TROUBLE;
    compare_all(&check);
    return summarise(&check) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

const ff_command_t ff_command_check = {
    .name = "check",
    .arguments = "BEFORE AFTER",
    .needs = "a file, a folder or -",
    .purpose = "Prove that AFTER is a sound rewrite of BEFORE; both are files or folders",
    .examples =
        "  framefold check kernel.mir out/kernel.mir\n"
        "  framefold check corpus out --json | jq 'select(.verdict != \"sound\")'\n"
        "  llc-22 -mcpu=gfx1030 -stop-after=stack-coloring < kernel.ll | framefold check kernel.mir -",
    .run = run,
};

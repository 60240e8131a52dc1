/* `check`. It needs no broker and no store: a verdict is always reached anew. */
#include "tools/cli/in_order.h"
#include "tools/cli/json.h"
#include "tools/cli/options.h"
#include "tools/cli/progress.h"
#include "tools/cli/text.h"

typedef struct {
    char **paths;
    char *threads;
    char *stage;
    char *gpu;
    gboolean json;
} flags_t;

static void clear_flags(flags_t *flags) {
    g_strfreev(flags->paths);
    g_free(flags->threads);
    g_free(flags->stage);
    g_free(flags->gpu);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(flags_t, clear_flags)

typedef struct {
    ff_mir_options_t reading;
    uint32_t threads;
    bool json;
    ff_inputs_t before;
    ff_inputs_t after;
    ff_comparison_t *jobs;
    ff_progress_t progress;
    size_t counts[FF_FINDING_KIND_COUNT];
} check_t;

static void clear_check(check_t *check) {
    ff_inputs_clear(&check->before);
    ff_inputs_clear(&check->after);
    arrfree(check->jobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_t, clear_check)

static void add_job(check_t *check, const ff_input_t *before, const ff_input_t *after) {
    arrput(check->jobs, ((ff_comparison_t){.before = before, .after = after}));
}

/* The input's path below the folder, as `run -o` would name its output. The caller frees it. */
static char *path_within(const char *folder, const char *path) {
    const char *rest = path + MIN(strlen(folder), strlen(path));
    rest += strspn(rest, "/");
    return g_strndup(rest, ff_file_name(rest).plain_length);
}

static bool lies_in(const char *canonical_folder, const char *path) {
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    return g_str_has_prefix(canonical, canonical_folder) && canonical[strlen(canonical_folder)] == '/';
}

static void pair_folders(check_t *check, const char *before, const char *after) {
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    FF_EACH (input, check->after.files)
        g_hash_table_insert(by_path, path_within(after, input->path), input);
    g_autofree char *inner = g_canonicalize_filename(after, NULL);
    g_autofree char *outer = g_canonicalize_filename(before, NULL);
    FF_EACH (input, check->before.files) {
        /* As in `run . -o out`, what lies in AFTER is no input. */
        if (lies_in(outer, inner) && lies_in(inner, input->path))
            continue;
        g_autofree char *path = path_within(before, input->path);
        ff_input_t *other = g_hash_table_lookup(by_path, path);
        add_job(check, input, other);
        g_hash_table_add(paired, other);
    }
    FF_EACH (input, check->after.files)
        if (!g_hash_table_contains(paired, input))
            add_job(check, NULL, input);
}

static bool is_folder(const char *path) {
    return !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* Without the slashes at its end, which the paths under it do not repeat. */
static char *trim_slashes(char *path) {
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    return path;
}

static bool find_jobs(check_t *check, char **paths, GError **error) {
    if (g_strv_length(paths) != 2)
        return FF_FAIL(error, FF_ERROR_USAGE, "check takes two paths, BEFORE and AFTER, not %u",
                       g_strv_length(paths));
    if (g_str_equal(paths[0], "-") && g_str_equal(paths[1], "-"))
        return FF_FAIL(error, FF_ERROR_USAGE, "standard input can be read only once");
    char *before = trim_slashes(paths[0]);
    /* As in `run FILE -o FOLDER`, the folder holds a file of the same name. */
    g_autofree char *name = g_path_get_basename(g_str_equal(before, "-") ? "stdin.mir" : before);
    name[ff_file_name(name).plain_length] = '\0';
    g_autofree char *after = !is_folder(before) && is_folder(paths[1])
                                 ? g_build_filename(paths[1], name, NULL)
                                 : g_strdup(trim_slashes(paths[1]));
    if (!ff_inputs_find(&check->before, (char *[]){before, NULL}, (ff_search_t){.only_mir = true}, error) ||
        !ff_inputs_find(&check->after, (char *[]){after, NULL}, (ff_search_t){.only_mir = true}, error))
        return false;
    if (is_folder(before) != is_folder(after))
        return FF_FAIL(error, FF_ERROR_USAGE, "of %s and %s, one is a folder and the other is not", before,
                       after);
    if (is_folder(before))
        pair_folders(check, before, after);
    else
        add_job(check, check->before.files, check->after.files);
    return true;
}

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

static void report(G_GNUC_UNUSED uint32_t index, void *outcome, void *context) {
    ff_comparison_t *comparison = outcome;
    check_t *check = context;
    FF_EACH (finding, comparison->findings) {
        check->counts[finding->kind]++;
        if (check->json || finding->kind != FF_FINDING_SOUND)
            ff_progress_hide(&check->progress);
        if (finding->kind != FF_FINDING_SOUND)
            print_finding(finding);
        if (check->json)
            ff_finding_print_json(comparison, finding, stdout);
    }
    fflush(stdout);
    ff_progress_advance(&check->progress, comparison->before ? comparison->before->size : 0);
    ff_comparison_clear(comparison);
}

static void *compare(uint32_t index, void *context) {
    check_t *check = context;
    ff_comparison_run(&check->jobs[index], &check->reading);
    return &check->jobs[index];
}

static void run_jobs(check_t *check) {
    ff_progress_start(&check->progress, FF_COUNT(check->jobs), check->before.bytes);
    ff_in_order_run(&(ff_in_order_t){FF_COUNT(check->jobs), check->threads, compare, report, check});
    ff_progress_hide(&check->progress);
}

static bool summarise(const check_t *check) {
    const size_t *counts = check->counts;
    size_t files = FF_COUNT(check->jobs);
    fprintf(check->json ? stderr : stdout,
            "%zu file%s: %zu function%s sound, %zu unsound, %zu cannot tell, %zu error%s\n", files,
            ff_plural(files), counts[FF_FINDING_SOUND], ff_plural(counts[FF_FINDING_SOUND]),
            counts[FF_FINDING_UNSOUND], counts[FF_FINDING_CANNOT_TELL], counts[FF_FINDING_ERROR],
            ff_plural(counts[FF_FINDING_ERROR]));
    return counts[FF_FINDING_UNSOUND] + counts[FF_FINDING_CANNOT_TELL] + counts[FF_FINDING_ERROR] == 0;
}

static ff_exit_t process(const flags_t *flags, GError **error) {
    g_auto(check_t) check = {
        .reading = {.gpu = flags->gpu, .has_stage = flags->stage != NULL},
        .json = flags->json,
    };
    if (!ff_option_threads(flags->threads, &check.threads, error) ||
        (flags->stage && !ff_option_stage(flags->stage, &check.reading.stage, error)) ||
        (flags->gpu && !ff_option_gpu(flags->gpu, error)) || !find_jobs(&check, flags->paths, error))
        return FF_EXIT_TROUBLE;
    run_jobs(&check);
    return summarise(&check) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(flags_t) flags = {0};
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry options[] = {
        {"jobs", 'j', 0, value, &flags.threads, "Use N threads; by default one per processor", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags.json, "Print a line of JSON for each function", NULL},
        {"stage", 0, 0, value, &flags.stage, "BEFORE's: locals, copies, sgpr-spills or vgpr-spills", "NAME"},
        {"mcpu", 0, 0, value, &flags.gpu, "The GPU, for functions that name none", "GPU"},
        G_OPTION_ENTRY_NULL,
    };
    bool helped = false;
    if (!ff_options_parse(&ff_command_check, arguments, (const GOptionEntry *[]){options, NULL}, &flags.paths,
                          &helped, error))
        return FF_EXIT_TROUBLE;
    return helped ? FF_EXIT_OK : process(&flags, error);
}

const ff_command_t ff_command_check = {
    .name = "check",
    .arguments = "BEFORE AFTER",
    .purpose = "Prove that AFTER is a sound rewrite of BEFORE; both are files or folders",
    .examples =
        "  framefold check kernel.mir out/kernel.mir\n"
        "  framefold check corpus out --json | jq 'select(.verdict != \"sound\")'\n"
        "  llc-22 -mcpu=gfx1030 -stop-after=stack-coloring < kernel.ll | framefold check kernel.mir -",
    .run = run,
};

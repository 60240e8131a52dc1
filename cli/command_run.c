/* `run` and `lookup`. A lookup is a run that computes and writes nothing, so it takes the options that are
 * part of a key. */
#include "cli/options.h"
#include "cli/place.h"
#include "cli/reading.h"
#include "cli/recipe_flags.h"
#include "cli/report.h"
#include "cli/text.h"
#include "client/run/in_order.h"

#include <errno.h>

enum {
    MIR_BYTES_PER_IR_BYTE = 4, /* roughly, for the window */
};

/* The command line as it was typed. */
typedef struct {
    bool lookup;
    char **paths;
    char *output;
    char *threads;
    char *label;
    char *budget;
    ff_reading_t reading;
    ff_recipe_flags_t recipe;
    ff_place_flags_t place;
    gboolean no_fallback;
    gboolean no_cache;
    gboolean json;
    gboolean verbose;
} flags_t;

static void clear_flags(flags_t *flags) {
    ff_reading_clear(&flags->reading);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(flags_t, clear_flags)

static bool parse(flags_t *flags, char **arguments, GError **error) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry run_only[] = {
        {"output", 'o', 0, value, &flags->output, "Write the rewritten files under DIR", "DIR"},
        {"label", 0, 0, value, &flags->label, "Record the functions for stats and diff (FRAMEFOLD_LABEL)",
         "NAME"},
        {"budget", 0, 0, value, &flags->budget, "Fail if a function's frame stays larger", "BYTES"},
        {"no-cache", 0, 0, none, &flags->no_cache, "Neither read nor write the store", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry common[] = {
        {"jobs", 'j', 0, value, &flags->threads, "Use N threads; by default one per processor", "N"},
        {"json", 0, 0, none, &flags->json, "Print a line of JSON for each function", NULL},
        {"verbose", 'v', 0, none, &flags->verbose, "Say what was left alone, and why", NULL},
        {"no-fallback", 0, 0, none, &flags->no_fallback,
         "Fail, rather than work locally, if the broker is away", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {run_only,
                                    common,
                                    ff_reading_options(&flags->reading),
                                    ff_recipe_options(&flags->recipe),
                                    ff_place_options(&flags->place),
                                    NULL};
    return ff_options_parse(flags->lookup ? &ff_command_lookup : &ff_command_run, arguments,
                            flags->lookup ? tables + 1 : tables, &flags->paths, error);
}

static ff_mode_t choose_mode(const flags_t *flags) {
    if (flags->lookup)
        return FF_MODE_LOOKUP;
    return flags->no_cache ? FF_MODE_NO_CACHE : FF_MODE_COMPUTE;
}

static bool check_output(const flags_t *flags, GError **error) {
    if (g_strcmp0(flags->output, "-") == 0)
        return FF_FAIL(error, FF_ERROR_USAGE, "-o takes a folder; it cannot write to standard output");
    return true;
}

/* The session has opened it already, and reports what is wrong with it. */
static ff_store_t *open_store(const ff_session_options_t *options) {
    g_autofree char *folder = ff_session_options_store(options);
    return ff_store_open(folder, NULL);
}

static bool make_output_folder(const char *folder, GError **error) {
    if (folder && g_mkdir_with_parents(folder, 0777) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot make this folder: %s", folder, g_strerror(errno));
    return true;
}

static ff_listing_t choose_listing(const flags_t *flags) {
    if (flags->json)
        return FF_LISTING_JSON;
    return flags->lookup ? FF_LISTING_HITS : FF_LISTING_NONE;
}

/* The results stand even if the label cannot be written, as when the run fell back to local work. */
static bool finish_label(ff_label_writer_t *writer) {
    g_autoptr(GError) error = NULL;
    if (!writer || ff_label_writer_finish(writer, &error))
        return true;
    ff_print_line(stderr, "framefold: the label is incomplete: %s", error->message);
    return false;
}

typedef struct {
    const ff_inputs_t *inputs;
    const ff_plan_t *plan;
    ff_report_t *report;
    GError *outage;
} batch_t;

static uint64_t size_of(uint32_t index, void *batch) {
    const ff_input_t *input = &((const batch_t *)batch)->inputs->files[index];
    return input->size * (input->content == FF_CONTENT_IR ? MIR_BYTES_PER_IR_BYTE : 1);
}

static ff_request_t *step(uint32_t index, void **task, void *context) {
    const batch_t *batch = context;
    if (!*task)
        *task = g_memdup2(&(ff_task_t){.input = &batch->inputs->files[index], .plan = batch->plan},
                          sizeof(ff_task_t));
    return ff_task_step(*task);
}

/* A bad file is a record. Only the broker's failure ends the run. */
static bool take(G_GNUC_UNUSED uint32_t index, void *state, void *context) {
    g_autofree ff_task_t *task = state;
    batch_t *batch = context;
    if (!task->outage)
        ff_report_task(batch->report, task);
    else if (!batch->outage)
        batch->outage = g_steal_pointer(&task->outage);
    ff_task_clear(task);
    return !batch->outage;
}

static ff_exit_t run_batch(const flags_t *flags, const ff_plan_t *plan, ff_in_order_t work, uint64_t budget,
                           GError **error) {
    g_auto(ff_report_t) report = {choose_listing(flags), flags->verbose, .budget = budget};
    batch_t batch = {&flags->reading.inputs, plan, &report, NULL};
    work.context = &batch;
    ff_report_start(&report, batch.inputs);
    ff_in_order_run(&work);
    if (batch.outage) {
        g_propagate_error(error, batch.outage);
        return FF_EXIT_TROUBLE;
    }
    bool succeeded = ff_report_finish(&report);
    return finish_label(plan->label) && succeeded ? FF_EXIT_OK : FF_EXIT_FAILED;
}

static ff_exit_t process(flags_t *flags, GError **error) {
    const char *label = flags->lookup ? NULL : ff_option_label(flags->label);
    ff_plan_t plan = {.loader = &flags->reading.loader, .mode = choose_mode(flags)};
    ff_session_options_t options = {.without_store = flags->no_cache && !label,
                                    .without_worker = flags->lookup,
                                    .without_fallback = flags->no_fallback};
    uint64_t budget = UINT64_MAX;
    if (!check_output(flags, error) || !ff_recipe_resolve(&flags->recipe, &plan.recipe, error) ||
        !ff_option_threads(flags->threads, &options.threads, error) ||
        !ff_option_number("--budget", flags->budget, 0, UINT32_MAX, &budget, error) ||
        (label && !ff_label_check_name(label, error)) || !ff_place_resolve(&flags->place, &options, error) ||
        !ff_reading_start(&flags->reading, flags->paths, flags->output, error))
        return FF_EXIT_TROUBLE;
    options.compiler = flags->reading.compiler;
    /* A lookup captures too, since keys come from MIR. */
    flags->reading.loader.capturer.mode = flags->no_cache ? FF_MODE_NO_CACHE : FF_MODE_COMPUTE;
    g_autoptr(ff_session_t) session = ff_session_new(&options, error);
    if (!session || !make_output_folder(flags->output, error))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_label_writer_t) writer = label ? ff_label_writer_new(session, label, NULL) : NULL;
    plan.label = writer;
    /* A label keeps the bodies of its largest frames, and a memo has none. */
    g_autoptr(ff_store_t) local = flags->no_cache || options.broker || label ? NULL : open_store(&options);
    g_autoptr(ff_memos_t) memos = local ? ff_memos_new(local, plan.recipe) : NULL;
    plan.memos = memos;
    ff_in_order_t work = {FF_COUNT(flags->reading.inputs.files),
                          options.threads,
                          session,
                          options.broker != NULL,
                          size_of,
                          step,
                          take,
                          NULL};
    return run_batch(flags, &plan, work, budget, error);
}

static ff_exit_t run_or_lookup(bool lookup, char **arguments, GError **error) {
    g_auto(flags_t) flags = {.lookup = lookup};
    if (!parse(&flags, arguments, error))
        return FF_EXIT_TROUBLE;
    return process(&flags, error);
}

static ff_exit_t run(char **arguments, GError **error) {
    return run_or_lookup(false, arguments, error);
}

static ff_exit_t lookup(char **arguments, GError **error) {
    return run_or_lookup(true, arguments, error);
}

const ff_command_t ff_command_run = {
    .name = "run",
    .arguments = "PATH...",
    .needs = "a file, a folder or -",
    .purpose = "Shrink the frames in MIR or IR files, packs, folders, or standard input (-)",
    .examples = "  framefold run kernel.mir -o out\n"
                "  framefold run shaders --llc llc-22 --label nightly --budget 4096\n"
                "  framefold run corpus -o out -j 8 --broker tcp://127.0.0.1:5555\n"
                "  framefold run corpus --json | jq 'select(.frame_after > 1024) | .function'\n"
                "  llc-22 -mcpu=gfx1030 -stop-before=stack-coloring < kernel.ll | framefold run -",
    .run = run,
};

const ff_command_t ff_command_lookup = {
    .name = "lookup",
    .arguments = "PATH...",
    .needs = "a file, a folder or -",
    .purpose = "Say which functions have a stored result; compute nothing",
    .examples = "  framefold lookup kernel.mir\n"
                "  framefold lookup corpus --json | jq 'select(.status == \"miss\") | .file'",
    .run = lookup,
};

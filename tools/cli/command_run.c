/* `run` and `lookup`. A lookup is a run that computes and writes nothing, so it takes the options that are
 * part of a key. */
#include "tools/cli/batch.h"
#include "tools/cli/options.h"
#include "tools/cli/place.h"
#include "tools/cli/report.h"

#include <errno.h>

/* The command line as it was typed. */
typedef struct {
    bool lookup;
    char **paths;
    char *output;
    char *threads;
    char *passes;
    char *effort;
    char *stage;
    char *gpu;
    ff_place_flags_t place;
    gboolean no_fallback;
    gboolean no_cache;
    gboolean no_sharing;
    gboolean lives_from_markers;
    gboolean protect_strays;
    gboolean json;
    gboolean verbose;
} flags_t;

static void clear_flags(flags_t *flags) {
    g_strfreev(flags->paths);
    g_free(flags->output);
    g_free(flags->threads);
    g_free(flags->passes);
    g_free(flags->effort);
    g_free(flags->stage);
    g_free(flags->gpu);
    ff_place_flags_clear(&flags->place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(flags_t, clear_flags)

static bool parse(flags_t *flags, char **arguments, bool *helped, GError **error) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry run_only[] = {
        {"output", 'o', 0, value, &flags->output, "Write the rewritten files under DIR", "DIR"},
        {"no-cache", 0, 0, none, &flags->no_cache, "Neither read nor write the store", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry common[] = {
        {"jobs", 'j', 0, value, &flags->threads, "Use N threads; by default one per processor", "N"},
        {"json", 0, 0, none, &flags->json, "Print a line of JSON for each function", NULL},
        {"verbose", 'v', 0, none, &flags->verbose, "Say what was left alone, and why", NULL},
        {"no-fallback", 0, 0, none, &flags->no_fallback,
         "Fail, rather than work locally, if the broker is away", NULL},
        {"passes", 0, 0, value, &flags->passes, "Run only these passes", "A,B"},
        {"effort", 0, 0, value, &flags->effort, "How long to search for a smaller frame; 10 by default", "N"},
        {"stage", 0, 0, value, &flags->stage, "locals, copies, sgpr-spills or vgpr-spills", "NAME"},
        {"mcpu", 0, 0, value, &flags->gpu, "The GPU, for functions that name none", "GPU"},
        {"no-sharing", 0, 0, none, &flags->no_sharing, "Let no two objects or slots share", NULL},
        {"lives-from-markers", 0, 0, none, &flags->lives_from_markers,
         "Begin a local's life at its marker, not its first use", NULL},
        {"protect-strays", 0, 0, none, &flags->protect_strays, "Leave alone a local used outside its markers",
         NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {run_only, common, ff_place_options(&flags->place), NULL};
    return ff_options_parse(flags->lookup ? &ff_command_lookup : &ff_command_run, arguments,
                            flags->lookup ? tables + 1 : tables, &flags->paths, helped, error);
}

static bool make_plan(const flags_t *flags, ff_plan_t *plan, GError **error) {
    *plan = (ff_plan_t){
        .reading = {.gpu = flags->gpu, .has_stage = flags->stage != NULL},
        .recipe = ff_recipe_default(),
        .mode = flags->no_cache ? FF_MODE_NO_CACHE : FF_MODE_COMPUTE,
    };
    if (flags->lookup)
        plan->mode = FF_MODE_LOOKUP;
    plan->recipe.options = (flags->no_sharing ? FF_OPTION_NO_SHARING : 0) |
                           (flags->lives_from_markers ? FF_OPTION_LIVES_FROM_MARKERS : 0) |
                           (flags->protect_strays ? FF_OPTION_PROTECT_STRAYS : 0);
    return ff_option_passes(flags->passes, &plan->recipe.passes, error) &&
           (!flags->effort || ff_option_effort(flags->effort, &plan->recipe.effort, error)) &&
           (!flags->stage || ff_option_stage(flags->stage, &plan->reading.stage, error)) &&
           (!flags->gpu || ff_option_gpu(flags->gpu, error));
}

static bool check_output(const flags_t *flags, GError **error) {
    if (g_strcmp0(flags->output, "-") == 0)
        return FF_FAIL(error, FF_ERROR_USAGE, "-o takes a folder; it cannot write to standard output");
    return true;
}

static ff_session_t *open_session(const flags_t *flags, ff_batch_t *batch, GError **error) {
    ff_session_options_t options = {.threads = batch->threads,
                                    .without_store = flags->no_cache,
                                    .without_worker = flags->lookup,
                                    .without_fallback = flags->no_fallback};
    if (!ff_place_resolve(&flags->place, &options, error))
        return NULL;
    batch->remote = options.broker != NULL;
    return ff_session_new(&options, error);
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

static ff_exit_t process(const flags_t *flags, GError **error) {
    ff_batch_t batch = {.on_file = ff_report_file};
    g_auto(ff_inputs_t) inputs = {0};
    if (!check_output(flags, error) || !make_plan(flags, &batch.plan, error) ||
        !ff_option_threads(flags->threads, &batch.threads, error) ||
        !ff_inputs_find(&inputs, flags->paths, flags->output, error))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_session_t) session = open_session(flags, &batch, error);
    if (!session || !make_output_folder(flags->output, error))
        return FF_EXIT_TROUBLE;

    g_auto(ff_report_t) report = {.listing = choose_listing(flags), .show_remarks = flags->verbose};
    batch.session = session;
    batch.context = &report;
    ff_report_start(&report, &inputs);
    if (!ff_batch_run(&batch, &inputs, error))
        return FF_EXIT_TROUBLE;
    return ff_report_finish(&report) ? FF_EXIT_OK : FF_EXIT_FAILED;
}

static ff_exit_t run_or_lookup(bool lookup, char **arguments, GError **error) {
    g_auto(flags_t) flags = {.lookup = lookup};
    bool helped = false;
    if (!parse(&flags, arguments, &helped, error))
        return FF_EXIT_TROUBLE;
    return helped ? FF_EXIT_OK : process(&flags, error);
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
    .purpose = "Shrink the frames in MIR files, folders of them, or standard input (-)",
    .examples = "  framefold run kernel.mir -o out\n"
                "  framefold run corpus -o out -j 8 --broker tcp://127.0.0.1:5555\n"
                "  framefold run corpus --json | jq 'select(.frame_after > 1024) | .function'\n"
                "  llc-22 -mcpu=gfx1030 -stop-before=stack-coloring < kernel.ll | framefold run -",
    .run = run,
};

const ff_command_t ff_command_lookup = {
    .name = "lookup",
    .arguments = "PATH...",
    .purpose = "Say which functions have a stored result; compute nothing",
    .examples = "  framefold lookup kernel.mir\n"
                "  framefold lookup corpus --json | jq 'select(.status == \"miss\") | .file'",
    .run = lookup,
};

/* The launcher's inner process, which framefold-cc starts: to compile, and then to record the object. */
#include "cli/options.h"
#include "cli/own_plugin.h"
#include "cli/text.h"
#include "cli/tuning_settings.h"
#include "client/labels.h"
#include "compiler/launcher/launch.h"
#include "compiler/objects/scan.h"
#include "worker/worker.h"

static void log_line(const char *message) {
    ff_print_line(stderr, "framefold-cc: %s", message);
}

static void warn(const char *message) {
    ff_print_line(stderr, "framefold-cc: warning: %s", message);
}

/* A mistake in the settings breaks no build. But it may hide a kernel that was to be excluded. */
static ff_tuning_t *tuning_for(ff_compiler_t *compiler) {
    if (!ff_option_is_on("FRAMEFOLD_TUNE"))
        return NULL;
    g_autoptr(GError) error = NULL;
    ff_tuning_t *tuning = ff_tuning_settings_read(&error);
    if (tuning)
        ff_add_own_plugin(compiler);
    else
        ff_log(warn, "%s; nothing is tuned", error->message);
    return tuning;
}

static bool launch(char **command, const char *folder, ff_log_fn log, GError **error) {
    g_auto(ff_steps_t) steps = {0};
    if (!ff_steps_read(command, folder, &steps, error))
        return false;
    g_autoptr(ff_slots_t) slots = ff_slots_new(ff_worker_default_threads());
    g_autoptr(ff_compiler_t) compiler = ff_compiler_find(steps.compiler, error);
    if (!compiler || !ff_launch_prepare(&steps, compiler, error))
        return false;
    compiler->slots = slots;
    g_autoptr(ff_tuning_t) tuning = tuning_for(compiler);
    ff_session_options_t place = {.compiler = compiler, .warn = log};
    ff_session_options_add_environment(&place);
    g_autoptr(GError) unusable = NULL;
    g_autoptr(ff_session_t) session = ff_session_new(&place, &unusable);
    if (!session) {
        /* Unit by unit all the same, so that the object does not depend on it. */
        ff_log(log, "%s; working locally and keeping nothing", unusable->message);
        session = ff_session_new(&(ff_session_options_t){.compiler = compiler, .without_store = true}, error);
    }
    ff_builder_t builder = {session, compiler,        FF_MODE_COMPUTE, log, ff_share_to_verify(warn),
                            warn,    .tuning = tuning};
    bool succeeded = session && ff_launch(&builder, &steps, folder, error);
    ff_counter_add(FF_COUNTER_HITS, builder.hits);
    ff_counter_add(FF_COUNTER_MISSES, builder.misses);
    if (succeeded)
        fputs(steps.messages->str, stderr);
    return succeeded;
}

typedef struct {
    ff_label_writer_t *writer;
    const char *folder; /* of the output, as the command names it */
} recording_t;

/* Objects of one name in two folders are two modules. */
static void record_kernel(const ff_built_kernel_t *kernel, void *context) {
    const recording_t *recording = context;
    g_autofree char *module = g_build_filename(recording->folder, kernel->entry.module, NULL);
    ff_entry_t entry = kernel->entry;
    entry.module = module + (g_str_has_prefix(module, "./") ? strlen("./") : 0);
    ff_label_writer_add(recording->writer, &entry);
}

static void warn_of(const GError *error, G_GNUC_UNUSED void *context) {
    warn(error->message);
}

static bool record(const char *output, const char *label, GError **error) {
    ff_session_options_t place = {.without_worker = true};
    ff_session_options_add_environment(&place);
    g_autoptr(ff_session_t) session =
        ff_label_check_name(label, error) ? ff_session_new(&place, error) : NULL;
    if (!session)
        return false;
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(session, label, NULL);
    g_autofree char *folder = g_path_get_dirname(output);
    ff_scan_path(
        output, &(ff_scan_visitor_t){record_kernel, warn_of, ff_scan_ignore, &(recording_t){writer, folder}});
    return ff_label_writer_finish(writer, error);
}

static ff_exit_t run(char **arguments, GError **error) {
    char **operands = NULL;
    if (!ff_options_parse(&ff_command_cc, arguments, (const GOptionEntry *[]){NULL}, &operands, error))
        return FF_EXIT_TROUBLE;
    const char *label = ff_option_label(NULL);
    g_autoptr(GError) cause = NULL;
    if (!operands[1]) {
        if (label && !record(operands[0], label, &cause))
            ff_log(warn, "%s: the label '%s' is not written: %s", operands[0], label, cause->message);
        return FF_EXIT_OK;
    }
    /* Otherwise a build's messages are the compiler's alone. */
    ff_log_fn log = ff_option_is_on("FRAMEFOLD_VERBOSE") ? log_line : NULL;
    if (launch(operands + 1, operands[0], log, &cause))
        return FF_EXIT_OK;
    ff_log(log, "%s", cause ? cause->message : "the output is missing");
    return FF_REASON_STATUS + (cause && cause->domain == FF_PASS_THROUGH ? cause->code : FF_COUNTER_FAULT);
}

const ff_command_t ff_command_cc = {
    .name = "cc",
    .arguments = "FOLDER -- COMPILER ARGUMENT... | OBJECT",
    .needs = "a folder and a command",
    .purpose = "Compile kernel by kernel; framefold-cc runs this, and is what a build should call",
    .examples = "  framefold-cc clang++-22 -x hip --offload-arch=gfx1100 -O3 -c kernels.hip",
    .run = run,
};

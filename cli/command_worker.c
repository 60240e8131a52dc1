#include "cli/options.h"
#include "cli/own_plugin.h"
#include "cli/signals.h"
#include "cli/text.h"
#include "client/session.h"
#include "worker/frame/ability.h"
#include "worker/worker.h"

enum {
    DEFAULT_SECONDS = 3600,
    MOST_SECONDS = 7 * 24 * 3600,
    DEFAULT_MEBIBYTES = 8192,
};

static void log_line(const char *message) {
    ff_print_line(stderr, "framefold worker: %s", message);
}

static void stop(void *worker) {
    ff_worker_stop(worker);
}

static bool serve(const ff_worker_options_t *options, GError **error) {
    if (!options->endpoint)
        return FF_FAIL(error, FF_ERROR_USAGE, "worker needs --broker ENDPOINT");
    g_autoptr(ff_worker_t) worker = ff_worker_new(options, error);
    if (!worker)
        return false;
    ff_on_termination(stop, worker);
    bool accepted = ff_worker_wait(worker, error);
    ff_on_termination(NULL, NULL);
    return accepted;
}

static bool find_compilers(char **programs, const char *time_limit, const char *memory_limit,
                           GPtrArray *compilers, GError **error) {
    uint64_t seconds = DEFAULT_SECONDS;
    uint64_t mebibytes = DEFAULT_MEBIBYTES;
    if (!ff_option_number("--time-limit", time_limit, 1, MOST_SECONDS, &seconds, error) ||
        !ff_option_number("--memory-limit", memory_limit, 1, UINT32_MAX, &mebibytes, error))
        return false;
    for (char **program = programs; program && *program; program++) {
        ff_compiler_t *compiler = ff_compiler_find(*program, error);
        if (!compiler)
            return false;
        ff_add_own_plugin(compiler);
        compiler->is_confined = true;
        compiler->seconds = seconds;
        compiler->memory_bytes = mebibytes << 20;
        g_ptr_array_add(compilers, compiler);
    }
    return true;
}

static ff_exit_t run(char **arguments, GError **error) {
    char *broker = NULL;
    char *threads = NULL;
    char *key = NULL;
    char *broker_key = NULL;
    char **programs = NULL;
    char *time_limit = NULL;
    char *memory_limit = NULL;
    char *idle = NULL;
    const GOptionEntry entries[] = {
        {"broker", 0, 0, G_OPTION_ARG_FILENAME, &broker, "The broker to work for (FRAMEFOLD_BROKER)",
         "ENDPOINT"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &threads, "Use N threads; by default one per processor", "N"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &key, "The worker's secret key (FRAMEFOLD_KEY)", "FILE"},
        {"broker-key", 0, 0, G_OPTION_ARG_FILENAME, &broker_key,
         "The broker's public key (FRAMEFOLD_BROKER_KEY)", "FILE"},
        {"compiler", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &programs,
         "Run this clang or llc for clients that have the same; may be repeated", "PROGRAM"},
        {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &time_limit, "For one run of a compiler; 3600 by default",
         "SECONDS"},
        {"memory-limit", 0, 0, G_OPTION_ARG_FILENAME, &memory_limit,
         "For one run of a compiler; 8192 by default", "MIB"},
        {"exit-when-idle", 0, 0, G_OPTION_ARG_FILENAME, &idle, "Stop after this long without a job",
         "SECONDS"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_options_parse(&ff_command_worker, arguments, (const GOptionEntry *[]){entries, NULL}, NULL,
                          error))
        return FF_EXIT_TROUBLE;
    ff_session_options_t place = {.broker = broker, .keys = {key, broker_key}};
    ff_session_options_add_environment(&place);
    uint64_t idle_seconds = 0;
    g_autoptr(GPtrArray) compilers = g_ptr_array_new_with_free_func((GDestroyNotify)ff_compiler_destroy);
    if (!ff_option_number("--exit-when-idle", idle, 1, MOST_SECONDS, &idle_seconds, error) ||
        !find_compilers(programs, time_limit, memory_limit, compilers, error))
        return FF_EXIT_TROUBLE;
    g_autofree ff_ability_t *abilities = g_new(ff_ability_t, compilers->len + 1);
    abilities[compilers->len] = ff_frame_ability();
    for (guint i = 0; i < compilers->len; i++)
        abilities[i] = ff_compile_ability(compilers->pdata[i]);
    ff_worker_options_t options = {place.broker,    abilities,          compilers->len + 1,
                                   .log = log_line, .keys = place.keys, .idle_seconds = idle_seconds};
    bool served = ff_option_threads(threads, &options.threads, error) && serve(&options, error);
    return served ? FF_EXIT_OK : FF_EXIT_TROUBLE;
}

const ff_command_t ff_command_worker = {
    .name = "worker",
    .arguments = "--broker ENDPOINT",
    .purpose = "Compute what a broker sends, until stopped",
    .examples = "  framefold worker --broker tcp://127.0.0.1:5555 -j 8 --compiler llc-22\n"
                "  framefold worker --broker tcp://farm:5555 --key worker.key --broker-key broker.pub",
    .run = run,
};

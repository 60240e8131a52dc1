#include "cli/options.h"
#include "cli/signals.h"
#include "cli/text.h"
#include "client/session.h"
#include "worker/frame/pipeline.h"
#include "worker/worker.h"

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

static ff_exit_t run(char **arguments, GError **error) {
    g_autofree char *broker = NULL;
    g_autofree char *threads = NULL;
    g_autofree char *key = NULL;
    g_autofree char *broker_key = NULL;
    const GOptionEntry entries[] = {
        {"broker", 0, 0, G_OPTION_ARG_FILENAME, &broker, "The broker to work for (FRAMEFOLD_BROKER)",
         "ENDPOINT"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &threads, "Use N threads; by default one per processor", "N"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &key, "The worker's secret key (FRAMEFOLD_KEY)", "FILE"},
        {"broker-key", 0, 0, G_OPTION_ARG_FILENAME, &broker_key,
         "The broker's public key (FRAMEFOLD_BROKER_KEY)", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_options_parse(&ff_command_worker, arguments, (const GOptionEntry *[]){entries, NULL}, NULL,
                          error))
        return FF_EXIT_TROUBLE;
    ff_session_options_t place = {.broker = broker, .keys = {key, broker_key}};
    ff_session_options_add_environment(&place);
    ff_worker_options_t options = {
        .endpoint = place.broker, .run_job = ff_run_job, .log = log_line, .keys = place.keys};
    bool served = ff_option_threads(threads, &options.threads, error) && serve(&options, error);
    return served ? FF_EXIT_OK : FF_EXIT_TROUBLE;
}

const ff_command_t ff_command_worker = {
    .name = "worker",
    .arguments = "--broker ENDPOINT",
    .purpose = "Compute what a broker sends, until stopped",
    .examples = "  framefold worker --broker tcp://127.0.0.1:5555 -j 8\n"
                "  framefold worker --broker tcp://farm:5555 --key worker.key --broker-key broker.pub",
    .run = run,
};

#include "broker/broker.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "cli/text.h"
#include "store/upkeep.h"

#include <sys/resource.h>

static void log_line(const char *message) {
    ff_print_line(stderr, "framefold broker: %s", message);
}

static void stop(void *broker) {
    ff_broker_stop(broker);
}

static bool set_cap(const char *directory, uint64_t bytes, GError **error) {
    g_autoptr(ff_store_t) store = ff_store_open(directory, error);
    return store && ff_store_set_max_size(store, bytes, error);
}

/* Each peer takes one, and libzmq aborts if they run out on an ipc:// endpoint. */
static void allow_all_descriptors(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static bool serve(const ff_broker_options_t *options, const char *max_size, GError **error) {
    if (!options->endpoint)
        return FF_FAIL(error, FF_ERROR_USAGE, "broker needs --listen ENDPOINT");
    uint64_t cap = 0;
    if (max_size && !ff_size_parse(max_size, &cap, error))
        return false;
    allow_all_descriptors();
    /* The cap comes second, so that a broker that cannot start evicts nothing. */
    g_autoptr(ff_broker_t) broker = ff_broker_new(options, error);
    if (!broker || (max_size && !set_cap(options->store, cap, error)))
        return false;
    ff_on_termination(stop, broker);
    ff_print_line(stderr, "framefold broker: listening on %s", ff_broker_endpoint(broker));
    bool stored = ff_broker_wait(broker, error);
    ff_on_termination(NULL, NULL);
    return stored;
}

static ff_exit_t run(char **arguments, GError **error) {
    char *endpoint = NULL;
    char *store_flag = NULL;
    char *max_size = NULL;
    char *key = NULL;
    char *clients = NULL;
    char *workers = NULL;
    gboolean insecure = FALSE;
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &endpoint, "tcp://ADDRESS:PORT or ipc://PATH", "ENDPOINT"},
        {"store", 0, 0, G_OPTION_ARG_FILENAME, &store_flag, "Keep results in DIR (FRAMEFOLD_STORE)", "DIR"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size, "The store's cap from now on", "SIZE"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &key, "The broker's secret key, from keygen", "FILE"},
        {"clients", 0, 0, G_OPTION_ARG_FILENAME, &clients, "Public keys of clients: a file or folder",
         "PATH"},
        {"workers", 0, 0, G_OPTION_ARG_FILENAME, &workers, "Public keys of workers: a file or folder",
         "PATH"},
        {"insecure", 0, 0, G_OPTION_ARG_NONE, &insecure, "Listen beyond loopback without keys", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_options_parse(&ff_command_broker, arguments, (const GOptionEntry *[]){entries, NULL}, NULL,
                          error))
        return FF_EXIT_TROUBLE;
    g_autofree char *store = ff_option_store(store_flag);
    ff_broker_options_t options = {.endpoint = endpoint,
                                   .store = store,
                                   .key = key,
                                   .clients = clients,
                                   .workers = workers,
                                   .insecure = insecure,
                                   .log = log_line};
    return serve(&options, max_size, error) ? FF_EXIT_OK : FF_EXIT_TROUBLE;
}

const ff_command_t ff_command_broker = {
    .name = "broker",
    .arguments = "--listen ENDPOINT",
    .purpose = "Answer clients from a store, and share out the rest to workers",
    .examples =
        "  framefold broker --listen tcp://127.0.0.1:5555 --store results\n"
        "  framefold broker --listen ipc://framefold.socket\n"
        "  framefold broker --listen 'tcp://*:5555' --key broker.key --clients clients --workers workers",
    .run = run,
};

#include "cli/place.h"

#include "cli/text.h"

#include <string.h>

const GOptionEntry *ff_place_options(ff_place_flags_t *flags) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[FF_PLACE_OPTIONS + 1] = {
        {"store", 0, 0, value, &flags->store, "Results are kept in DIR (FRAMEFOLD_STORE)", "DIR"},
        {"broker", 0, 0, value, &flags->broker, "Ask this broker instead (FRAMEFOLD_BROKER)", "ENDPOINT"},
        {"key", 0, 0, value, &flags->key, "Our secret key for the broker (FRAMEFOLD_KEY)", "FILE"},
        {"broker-key", 0, 0, value, &flags->broker_key, "The broker's public key (FRAMEFOLD_BROKER_KEY)",
         "FILE"},
    };
    return memcpy(flags->entries, entries, sizeof entries);
}

const GOptionEntry *ff_place_options_without_store(ff_place_flags_t *flags) {
    return ff_place_options(flags) + 1;
}

static void warn(const char *message) {
    ff_print_line(stderr, "framefold: warning: %s", message);
}

bool ff_place_resolve(const ff_place_flags_t *flags, ff_session_options_t *options, GError **error) {
    if (flags->store && flags->broker)
        return FF_FAIL(error, FF_ERROR_USAGE,
                       "give --store or --broker, not both: a broker has its own store");
    options->store = flags->store;
    options->broker = flags->broker;
    options->keys = (ff_key_files_t){flags->key, flags->broker_key};
    options->warn = warn;
    ff_session_options_add_environment(options);
    return true;
}

#include "client/session.h"

#include "store/store.h"

static void fill_in(const char **field, const char *variable) {
    const char *value = g_getenv(variable);
    if (!*field && value && *value)
        *field = value;
}

void ff_session_options_add_environment(ff_session_options_t *options) {
    if (!options->store)
        fill_in(&options->broker, "FRAMEFOLD_BROKER");
    fill_in(&options->store, "FRAMEFOLD_STORE");
    fill_in(&options->keys.key, "FRAMEFOLD_KEY");
    fill_in(&options->keys.broker_key, "FRAMEFOLD_BROKER_KEY");
}

char *ff_session_options_store(const ff_session_options_t *options) {
    return ff_store_directory(options->store);
}

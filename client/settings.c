#include "client/session.h"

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
    return options->store ? g_strdup(options->store)
                          : g_build_filename(g_get_user_cache_dir(), "framefold", NULL);
}

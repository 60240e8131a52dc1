#include "tools/client/session.h"

static void fill_in(const char **field, const char *variable) {
    const char *value = g_getenv(variable);
    if (!*field && value && *value)
        *field = value;
}

void ff_session_options_add_environment(ff_session_options_t *options) {
    if (!options->store)
        fill_in(&options->broker, "FRAMEFOLD_BROKER");
    fill_in(&options->store, "FRAMEFOLD_STORE");
    ff_key_files_t keys = ff_key_files_from_environment();
    if (!options->keys.key)
        options->keys.key = keys.key;
    if (!options->keys.broker_key)
        options->keys.broker_key = keys.broker_key;
}

char *ff_session_options_store(const ff_session_options_t *options) {
    return options->store ? g_strdup(options->store)
                          : g_build_filename(g_get_user_cache_dir(), "framefold", NULL);
}

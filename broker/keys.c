#include "broker/keys.h"

#include <glib.h>

static const char *variable(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

ff_key_files_t ff_key_files_from_environment(void) {
    return (ff_key_files_t){variable("FRAMEFOLD_KEY"), variable("FRAMEFOLD_BROKER_KEY")};
}

/* What the environment asks of the plugin, and how the plugin speaks. docs/plugin.md lists the variables.
 * Every compilation runs this, so it needs nothing but the C library. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FF_PLUGIN_APPLY,
    FF_PLUGIN_OBSERVE,
    FF_PLUGIN_AUDIT,
    FF_PLUGIN_MODE_COUNT,
} ff_plugin_mode_t;

/* A string is NULL if its variable is unset or empty. */
typedef struct {
    ff_plugin_mode_t mode;
    const char *label;
    const char *capture; /* a folder */
    const char *root;    /* the folder that modules are named from */
    bool verbose;
    uint32_t effort;
} ff_plugin_settings_t;

/* Warns, and is false, if the mode or the effort is bad. */
bool ff_plugin_settings_read(ff_plugin_settings_t *settings);

/* One line on standard error. It is no diagnostic of the compiler, so -Werror cannot make it fail a build. */
__attribute__((format(printf, 1, 2))) void ff_plugin_say(const char *format, ...);

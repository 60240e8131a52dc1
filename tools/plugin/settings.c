#include "tools/plugin/settings.h"

#include <stdio.h>

static const char *const mode_names[FF_PLUGIN_MODE_COUNT] = {"apply", "observe", "audit"};

static const char *variable(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool parse_mode(const char *name, ff_plugin_mode_t *mode) {
    for (*mode = 0; *mode < FF_PLUGIN_MODE_COUNT; ++*mode)
        if (g_str_equal(name, mode_names[*mode]))
            return true;
    return false;
}

bool ff_plugin_settings_read(ff_plugin_settings_t *settings) {
    const char *mode = variable("FRAMEFOLD_MODE");
    const char *verbose = variable("FRAMEFOLD_VERBOSE");
    *settings = (ff_plugin_settings_t){
        .label = variable("FRAMEFOLD_LABEL"),
        .capture = variable("FRAMEFOLD_CAPTURE"),
        .root = variable("FRAMEFOLD_ROOT"),
        .verbose = verbose && !g_str_equal(verbose, "0"),
    };
    if (!mode || parse_mode(mode, &settings->mode))
        return true;
    ff_plugin_say("warning: FRAMEFOLD_MODE is `%s`, not apply, observe or audit; the plugin does nothing",
                  mode);
    return false;
}

void ff_plugin_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Names come from the program, and may hold anything. */
    for (char *c = line; *c; c++)
        *c = g_ascii_iscntrl(*c) ? '?' : *c;
    fprintf(stderr, "framefold: %s\n", line);
}

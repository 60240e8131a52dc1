#include "tools/plugin/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const mode_names[FF_PLUGIN_MODE_COUNT] = {"apply", "observe", "audit"};

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool parse_mode(const char *name, ff_plugin_mode_t *mode) {
    for (*mode = 0; *mode < FF_PLUGIN_MODE_COUNT; ++*mode)
        if (strcmp(name, mode_names[*mode]) == 0)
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
        .verbose = verbose && strcmp(verbose, "0") != 0,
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
    char *line = NULL;
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    /* Names come from the program, and may hold anything. */
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fprintf(stderr, "framefold: %s\n", line);
    free(line);
}

#include "compiler/plugin/settings.h"

#include "proto/limits.h"

#include <pthread.h>
#include <signal.h>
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

static bool parse_effort(const char *text, uint32_t *effort) {
    unsigned long number = strtoul(text, NULL, 10);
    *effort = (uint32_t)number;
    return text[strspn(text, "0123456789")] == '\0' && number <= FF_MAX_EFFORT;
}

bool ff_plugin_settings_read(ff_plugin_settings_t *settings) {
    const char *mode = variable("FRAMEFOLD_MODE");
    const char *effort = variable("FRAMEFOLD_EFFORT");
    const char *verbose = variable("FRAMEFOLD_VERBOSE");
    *settings = (ff_plugin_settings_t){
        .label = variable("FRAMEFOLD_LABEL"),
        .capture = variable("FRAMEFOLD_CAPTURE"),
        .root = variable("FRAMEFOLD_ROOT"),
        .verbose = verbose && strcmp(verbose, "0") != 0,
        .effort = FF_DEFAULT_EFFORT,
    };
    if (effort && !parse_effort(effort, &settings->effort)) {
        ff_plugin_say("warning: FRAMEFOLD_EFFORT is `%s`, not a number from 0 to %d; the plugin does nothing",
                      effort, FF_MAX_EFFORT);
        return false;
    }
    if (!mode || parse_mode(mode, &settings->mode))
        return true;
    ff_plugin_say("warning: FRAMEFOLD_MODE is `%s`, not apply, observe or audit; the plugin does nothing",
                  mode);
    return false;
}

/* Standard error may be a pipe that nobody reads, or a file at its size limit. A compiler that had nothing to
 * say would not die of that. */
static void print_without_signals(const char *line) {
    sigset_t fatal;
    sigset_t earlier;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &earlier);
    if (fprintf(stderr, "framefold: %s\n", line) < 0)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

/* Each partition of a link would give the same warning. This takes the line. */
static void print_unless_repeated(char *line) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *previous;
    pthread_mutex_lock(&lock);
    if (!previous || strcmp(line, previous) != 0)
        print_without_signals(line);
    free(previous);
    previous = line;
    pthread_mutex_unlock(&lock);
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
    print_unless_repeated(line);
}

/* Lines for people. Names come from the input, and must not be able to steer a terminal. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Prints one line at once, with the bytes of unprintable characters and of invalid UTF-8 as \xNN. */
G_GNUC_PRINTF(2, 3) void ff_print_line(FILE *out, const char *format, ...);

/* On standard error. `function` may be NULL or empty. */
void ff_print_error(const char *message, const char *function);

/* The ending of a noun that follows `count`. */
static inline const char *ff_plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* Every fallible function takes a GError ** last. A message is complete, and fit to show as it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define FF_ERROR ff_error_quark()

typedef enum {
    FF_ERROR_INPUT,       /* a file, function or message is malformed or past a limit */
    FF_ERROR_USAGE,       /* the caller asked for something that makes no sense */
    FF_ERROR_STORE,       /* the store cannot be opened, read or written */
    FF_ERROR_UNAVAILABLE, /* the broker cannot be reached, or refuses us */
} ff_error_code_t;

GQuark ff_error_quark(void);

/* Sets *error and is false, so that a failing function can end with `return FF_FAIL(...)`. */
#define FF_FAIL(error, code, ...) (g_set_error(error, FF_ERROR, code, __VA_ARGS__), false)

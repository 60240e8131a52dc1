/* The options that say how inputs are read, and the loader that they make. */
#pragma once

#include "client/input/load.h"

enum {
    FF_READING_OPTIONS = 5,
};

/* Declare it as `g_auto(ff_reading_t) reading = {0}`. */
typedef struct {
    char *stage;
    char *gpu;
    char *llc;
    char **llc_flags;
    char *llc_timeout;
    GOptionEntry entries[FF_READING_OPTIONS + 1];

    ff_inputs_t inputs; /* these are set by ff_reading_start() */
    ff_loader_t loader;
    ff_compiler_t *compiler;
    GError *no_llc;
} ff_reading_t;

/* A table for ff_options_parse(), which lives in `reading`. */
const GOptionEntry *ff_reading_options(ff_reading_t *reading);

/* Finds the inputs and, if any is IR, llc. `output_folder` may be NULL. */
bool ff_reading_start(ff_reading_t *reading, char *const *paths, const char *output_folder, GError **error);

/* Then, for a command that has no session of its own: lets ff_input_load() capture IR, on this machine. The
 * captures are kept in `store`, which is the value of --store, if that can be opened. */
bool ff_reading_start_capturing(ff_reading_t *reading, const char *store, uint32_t threads, GError **error);

void ff_reading_clear(ff_reading_t *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_reading_t, ff_reading_clear)

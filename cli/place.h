/* The options that say where results live: --store, or --broker and its keys. */
#pragma once

#include "client/session.h"

enum {
    FF_PLACE_OPTIONS = 4,
};

/* Start with {0}. */
typedef struct {
    char *store;
    char *broker;
    char *key;
    char *broker_key;
    GOptionEntry entries[FF_PLACE_OPTIONS + 1];
} ff_place_flags_t;

/* Tables for ff_options_parse(), which live in `flags`. */
const GOptionEntry *ff_place_options(ff_place_flags_t *flags);
const GOptionEntry *ff_place_options_without_store(ff_place_flags_t *flags);

/* Puts the flags in `options`, and the environment where they are silent. Warnings go to standard error. */
bool ff_place_resolve(const ff_place_flags_t *flags, ff_session_options_t *options, GError **error);

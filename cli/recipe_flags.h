/* The options that say what is done to a function, and so are part of its key. */
#pragma once

#include "proto/recipe.h"

enum {
    FF_RECIPE_OPTIONS = 5,
};

/* Start with {0}. */
typedef struct {
    char *passes;
    char *effort;
    gboolean no_sharing;
    gboolean lives_from_markers;
    gboolean protect_strays;
    GOptionEntry entries[FF_RECIPE_OPTIONS + 1];
} ff_recipe_flags_t;

/* A table for ff_options_parse(), which lives in `flags`. */
const GOptionEntry *ff_recipe_options(ff_recipe_flags_t *flags);

bool ff_recipe_resolve(const ff_recipe_flags_t *flags, ff_recipe_t *recipe, GError **error);

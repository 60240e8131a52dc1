/* Which file `check` compares with which. */
#pragma once

#include "cli/comparison.h"

/* Start with {0}. */
typedef struct {
    ff_inputs_t before;
    ff_inputs_t after;
    ff_comparison_t *comparisons; /* stb_ds array; none has been run */
} ff_file_pairs_t;

/* `paths` are BEFORE and AFTER, and lose the slashes at their ends. Files of two folders pair by their paths
 * below them, and one that has no partner gets a comparison of its own. */
bool ff_file_pairs_find(ff_file_pairs_t *pairs, char **paths, GError **error);

void ff_file_pairs_clear(ff_file_pairs_t *pairs);

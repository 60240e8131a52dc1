/* The rows of `why --try`: which limits a kernel's author could write, and what came of each. */
#pragma once

#include "report/why/why.h"

enum {
    FF_TRIAL_VALUE_SIZE = 24,
};

/* Each but the first, which is the kernel as it is, replaces all of the kernel's limits. */
struct ff_limit_trial {
    uint32_t launch_bound;
    uint32_t least_waves;                  /* 0 for no request */
    char size_value[FF_TRIAL_VALUE_SIZE];  /* of "amdgpu-flat-work-group-size" */
    char waves_value[FF_TRIAL_VALUE_SIZE]; /* of "amdgpu-waves-per-eu"; empty for none */

    uint64_t scratch; /* these are for the caller to measure */
    uint64_t vgprs;
    uint64_t occupancy;
};

/* An stb_ds array: the present state, each lower occupancy at the present launch bound, and then each smaller
 * bound. */
ff_limit_trial_t *ff_limit_trials_plan(const ff_limit_terms_t *terms);

void ff_limit_trial_measure(ff_limit_trial_t *trial, const ff_entry_t *entry);

/* What to write in the source for a row of why->trials. It may be empty, and is NULL for the first. */
const char *ff_limit_trial_attribute(ff_arena_t *arena, const ff_why_t *why, const ff_limit_trial_t *trial);

/* The table's lines, and the sentences that follow it. Each list ends with NULL. */
const char **ff_limit_trials_table(ff_arena_t *arena, const ff_why_t *why);
const char **ff_limit_trials_notes(ff_arena_t *arena, const ff_why_t *why);

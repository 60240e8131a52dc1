/* The totals that close a run. They are kept by stage: the same function may be there at all four, and its
 * bytes at one must not be added to its bytes at another. */
#pragma once

#include "client/run/record.h"

#include <stdio.h>

enum {
    FF_SAVINGS_SHOWN = 5,
};

typedef struct {
    uint64_t functions;
    uint64_t hits;
    ff_figures_t figures;
} ff_stage_total_t;

typedef struct {
    uint64_t bytes;
    char *line;
} ff_gain_t;

/* Start with {0}. */
typedef struct {
    uint64_t files;
    uint64_t errors;
    uint64_t misses; /* of lookups */
    uint64_t over_budget;
    uint64_t causes[FF_MISS_COUNT];
    ff_stage_total_t stages[FF_STAGE_COUNT];
    ff_gain_t *savings; /* stb_ds array, largest first */
} ff_summary_t;

/* `records` is an stb_ds array. */
void ff_summary_add_records(ff_summary_t *summary, const ff_record_t *records);
void ff_summary_print(const ff_summary_t *summary, FILE *out);
void ff_summary_clear(ff_summary_t *summary);

/* A line that counts misses by cause, if there are any. */
void ff_misses_print(const uint64_t counts[FF_MISS_COUNT], FILE *out);

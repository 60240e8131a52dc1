/* Made-up entries, and reports on them. */
#pragma once

#include "report/stats/formats.h"

/* Arguments for a list of entries. */
#define ENTRIES(...)                                                                                         \
    (const ff_entry_t[]){__VA_ARGS__}, sizeof((ff_entry_t[]){__VA_ARGS__}) / sizeof(ff_entry_t)
#define NO_ENTRIES NULL, 0

/* On gfx1030 with 32 lanes. Its frame was twice as large before the passes. */
ff_entry_t entry(const char *function, ff_stage_t stage, uint64_t frame);

/* A finished kernel on gfx90a:xnack-, with 64 lanes. It lacks the other measures. */
ff_entry_t kernel(const char *function, uint64_t scratch, uint64_t vgprs, uint64_t occupancy);

ff_entry_t failed(const char *function, ff_stage_t stage);
ff_entry_t with_scratch(ff_entry_t entry, uint64_t scratch);
ff_entry_t in_corpus(ff_entry_t entry, const char *corpus, uint8_t key);

/* These add one function. */
void add_to_stats(ff_stats_t *stats, const ff_entry_t *entries, size_t count);
void add_to_diff(ff_diff_t *diff, const ff_entry_t *a, size_t a_count, const ff_entry_t *b, size_t b_count);

/* It frees the report. */
void expect_to_hold(GString *report, const char *text);

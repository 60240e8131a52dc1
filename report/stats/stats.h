/* The statistics of one label, gathered in one pass that keeps only the rows of its lists.
 *
 * A function may be there at four stages, and its bytes at one include those at the one before. So nothing
 * here adds rows of different stages: what is not kept by stage counts each function at its latest. */
#pragma once

#include "report/stats/distribution.h"
#include "report/stats/query.h"
#include "report/stats/ranking.h"

/* Of rows that did not fail. */
typedef struct {
    uint64_t functions;
    uint64_t with_frame;  /* after the passes */
    uint64_t above_bound; /* functions */
    int64_t bytes_above_bound;
    uint64_t known[FF_MEASURE_COUNT]; /* the rows that each sum is of */
    int64_t sums[FF_MEASURE_COUNT];
    ff_distribution_t distributions[FF_MEASURE_COUNT]; /* empty but for ff_spread_measures */
} ff_totals_t;

static const ff_measure_t ff_spread_measures[] = {FF_MEASURE_FRAME_BEFORE, FF_MEASURE_FRAME_AFTER,
                                                  FF_MEASURE_SCRATCH};

typedef struct {
    char *name; /* empty if unknown */
    ff_totals_t totals;
} ff_gpu_totals_t;

typedef struct {
    uint64_t functions; /* in which it changed a figure */
    ff_saving_t saved;
} ff_pass_totals_t;

typedef enum {
    FF_LIST_FRAMES,      /* the largest, at the latest stage */
    FF_LIST_SCRATCH,     /* likewise */
    FF_LIST_SAVINGS,     /* at any stage */
    FF_LIST_ABOVE_BOUND, /* at the latest stage */
    FF_LIST_FAILED,
    FF_LIST_OVER_BUDGET, /* each function once, with its largest size at any stage */
    FF_LIST_PAGE,        /* all rows that did not fail, by their frame or final scratch */
    FF_LIST_COUNT,
} ff_list_t;

typedef struct {
    const char *label;
    ff_query_t query;
    uint64_t modules;
    ff_totals_t latest;
    ff_totals_t stages[FF_STAGE_COUNT];
    GPtrArray *gpus; /* of ff_gpu_totals_t, at the latest stage; by name once finished */
    ff_pass_totals_t passes[FF_STAGE_COUNT][FF_PASS_COUNT];
    ff_ranking_t lists[FF_LIST_COUNT];
    ff_distribution_t savings; /* of the rows, at any stage, that have one */

    GHashTable *gpus_by_name;
    char *module; /* the last */
} ff_stats_t;

/* It borrows `label`. */
ff_stats_t *ff_stats_new(const char *label, const ff_query_t *query);

/* Takes the rows of one function. The functions of a module must come together. */
void ff_stats_add(ff_stats_t *stats, const ff_row_t *rows);

/* Call it once, before reading the lists. */
void ff_stats_finish(ff_stats_t *stats);

/* True if there is no budget. A function that failed has no size, and so cannot be shown to be within it. */
bool ff_stats_within_budget(const ff_stats_t *stats);

void ff_stats_destroy(ff_stats_t *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_stats_t, ff_stats_destroy)

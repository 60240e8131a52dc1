/* The statistics of one label, gathered in one pass that keeps only the rows of its lists.
 *
 * A function may be there at several stages, and its bytes at one include those at the one before. So nothing
 * here adds rows of different stages: what is not kept by stage counts each function at its latest. */
#pragma once

#include "report/stats/distribution.h"
#include "report/stats/query.h"
#include "report/stats/ranking.h"

/* Of rows that did not fail. */
typedef struct {
    char *name; /* of the stage or GPU that they are of; empty if the GPU is unknown */
    uint64_t functions;
    uint64_t with_frame;    /* after the passes */
    uint64_t kernels;       /* that have any final measure */
    uint64_t using_scratch; /* kernels whose final scratch is not 0 */
    uint64_t tuned;         /* kernels */
    uint64_t tuned_to_zero; /* those that had scratch, and now have none, fixed or dynamic */
    uint64_t above_bound;   /* functions */
    int64_t bytes_above_bound;
    uint64_t known[FF_MEASURE_COUNT];                  /* the rows that each total is of */
    int64_t values[FF_MEASURE_COUNT];                  /* FF_UNKNOWN where no row has the measure */
    ff_distribution_t distributions[FF_MEASURE_COUNT]; /* empty but with FF_WITH_PERCENTILES */
} ff_totals_t;

static inline bool ff_knows_frames(const ff_totals_t *totals) {
    return totals->known[FF_MEASURE_FRAME_AFTER] > 0;
}

/* Whether every frame has a size per wave. */
static inline bool ff_knows_waves(const ff_totals_t *totals) {
    return totals->known[FF_MEASURE_WAVE_AFTER] == totals->known[FF_MEASURE_FRAME_AFTER];
}

typedef struct {
    ff_stage_t stage;
    ff_pass_t pass;
    uint64_t functions; /* in which it changed a figure */
    ff_saving_t saved;
} ff_pass_totals_t;

typedef enum {
    FF_LIST_FRAMES,      /* the largest, at the latest stage */
    FF_LIST_SCRATCH,     /* likewise */
    FF_LIST_SAVINGS,     /* at any stage */
    FF_LIST_ABOVE_BOUND, /* at the latest stage */
    FF_LIST_TUNED,       /* by their reduction over LLVM, even if there is none */
    FF_LIST_FAILED,
    FF_LIST_OVER_BUDGET, /* each function once, with its largest size at any stage */
    FF_LIST_PAGE,        /* all rows that did not fail, by their frame or final scratch */
    FF_LIST_DYNAMIC,     /* kernels with a dynamic stack, by their fixed scratch */
    FF_LIST_COUNT,
} ff_list_t;

typedef struct {
    const char *label;
    ff_query_t query;
    uint64_t modules;
    ff_totals_t latest;
    /* These are stb_ds arrays, of only what the label has, and in order once finished. */
    ff_totals_t *stages;
    ff_totals_t *gpus; /* at the latest stage */
    ff_pass_totals_t *passes;
    ff_ranking_t lists[FF_LIST_COUNT];
    ff_distribution_t savings; /* of the rows, at any stage, that have one */

    GHashTable *gpus_by_name; /* to an index plus one */
    char *module;             /* the last */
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

/* The order of every table: gfx906, gfx90a, gfx1030. */
int ff_compare_gpus(const char *a, const char *b);

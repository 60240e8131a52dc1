/* How the second of two labels differs from the first, gathered in one pass that keeps only the rows of its
 * lists.
 *
 * Sums are only of rows that succeeded in both. As in stats.h, what is not kept by stage counts each function
 * once: at the latest stage that the labels share. */
#pragma once

#include "report/stats/diff_gate.h"
#include "report/stats/distribution.h"
#include "report/stats/pairing.h"
#include "report/stats/query.h"
#include "report/stats/ranking.h"

/* Of one measure. */
typedef struct {
    uint64_t functions; /* of which both labels know it */
    uint64_t helped;
    uint64_t hurt;
    int64_t total[FF_SIDES];
    int64_t affected[FF_SIDES]; /* the totals of the helped and the hurt */
} ff_change_t;

typedef struct {
    uint64_t functions;
    ff_change_t of[FF_MEASURE_COUNT];
} ff_diff_totals_t;

typedef enum {
    FF_DIFF_WENT,    /* functions that only the first label has, by their size */
    FF_DIFF_CAME,    /* and only the second */
    FF_DIFF_BROKE,   /* rows that succeeded in the first, and failed in the second */
    FF_DIFF_MENDED,  /* and the other way round */
    FF_DIFF_GROWN,   /* past the gate: each function once, with its largest growth at any stage */
    FF_DIFF_MISSING, /* what went, if the gate forbids that */
    FF_DIFF_PAGE,    /* rows in which a listed measure changed, by the change of their size */
    FF_DIFF_LIST_COUNT,
} ff_diff_list_t;

typedef struct {
    const char *labels[FF_SIDES];
    ff_query_t query;
    ff_diff_totals_t latest;
    ff_diff_totals_t stages[FF_LABEL_STAGE_COUNT];
    ff_ranking_t helped[FF_MEASURE_COUNT]; /* at the latest stage, by the size of the change */
    ff_ranking_t hurt[FF_MEASURE_COUNT];
    ff_ranking_t lists[FF_DIFF_LIST_COUNT];
    uint64_t unmatched; /* rows without a match, of functions that have a match at some stage */
    ff_distribution_t frames[FF_SIDES];
    ff_distribution_t shrinkage; /* of the frames that shrank */
    ff_distribution_t growth;
    ff_gate_t gate;
    const char *acceptance; /* the command that accepts a failure, or NULL; the caller sets and owns it */
} ff_diff_t;

/* It borrows the labels. */
ff_diff_t *ff_diff_new(const char *a, const char *b, const ff_query_t *query);

/* Takes the pairs of one function. */
void ff_diff_add(ff_diff_t *diff, const ff_row_pair_t *pairs);

/* Call it once, before reading the lists. */
void ff_diff_finish(ff_diff_t *diff);

/* True if there is no gate. A function that broke cannot be shown not to have grown. */
bool ff_diff_passes_gate(const ff_diff_t *diff);

void ff_diff_destroy(ff_diff_t *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_diff_t, ff_diff_destroy)

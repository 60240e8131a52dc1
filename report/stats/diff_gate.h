/* The rules of diff's gate, which docs/gate.md states for its users. */
#pragma once

#include "report/stats/pairing.h"
#include "report/stats/query.h"
#include "report/stats/ranking.h"

/* It borrows the query, and the two lists that it fills. */
typedef struct {
    const ff_query_t *query;
    ff_ranking_t *grown;
    ff_ranking_t *missing;
    ff_ranking_t grown_callees; /* functions without final figures, which count only if no kernel does */
    ff_ranking_t missing_callees;
    uint64_t judged;       /* functions that have a gated measure on both sides */
    uint64_t unjudged;     /* kernels on both sides that have none */
    bool compared_kernels; /* some function has final figures on both sides */
    bool had_kernels;      /* some function has them on the first */
} ff_gate_t;

/* Judges the pairs of one function. */
void ff_gate_judge(ff_gate_t *gate, const ff_row_pair_t *pairs);

/* Call it before the lists are finished. */
void ff_gate_finish(ff_gate_t *gate);

uint64_t ff_gate_failures(const ff_gate_t *gate);

/* Adds a bit to *measures for each that the comma-separated names stand for. Fails with FF_ERROR_USAGE. */
bool ff_gate_parse_measures(const char *names, uint32_t *measures, GError **error);

/* Whether a report lists the functions that the measure helped and hurt. */
static inline bool ff_gate_lists(const ff_query_t *query, ff_measure_t measure) {
    return ff_measure_is(measure, FF_GATED) || query->measures >> measure & 1;
}

/* What else there is to say of an item of FF_DIFF_GROWN, such as "new kernel"; or "". */
const char *ff_gate_note(const ff_ranked_t *item);

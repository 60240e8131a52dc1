/* Matches the rows that two labels hold of one module, function and GPU. */
#pragma once

#include "report/stats/row.h"

typedef enum {
    FF_SIDE_A,
    FF_SIDE_B,
    FF_SIDES,
} ff_diff_side_t;

typedef struct {
    const ff_row_t *rows[FF_SIDES]; /* one is NULL if that label has no match */
    bool is_latest;                 /* totals count it: as in row.h, of the stages at which both succeeded */
} ff_row_pair_t;

/* Fills the stb_ds array *pairs, by stage, so that each row is in one pair. Either array may be empty.
 *
 * A stage has several rows only if several corpora have the function. Then rows match that have the same
 * corpus, or else the same key, or else are the only ones left. */
void ff_pair_rows(const ff_row_t *a, const ff_row_t *b, ff_row_pair_t **pairs);

static inline bool ff_pair_is_comparable(const ff_row_pair_t *pair) {
    const ff_row_t *a = pair->rows[FF_SIDE_A];
    const ff_row_t *b = pair->rows[FF_SIDE_B];
    return a && b && !a->entry->failed && !b->entry->failed;
}

/* The second label's row, if it has one. */
static inline const ff_row_t *ff_pair_row(const ff_row_pair_t *pair) {
    return pair->rows[pair->rows[FF_SIDE_B] ? FF_SIDE_B : FF_SIDE_A];
}

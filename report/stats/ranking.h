/* The rows with the highest scores out of any number, in memory for twice as many as it keeps. */
#pragma once

#include "report/stats/row.h"

typedef struct {
    int64_t score;
    ff_measure_t measure;          /* that the score is of, in a ranking that mixes them */
    ff_row_t row;                  /* in a diff, that of the second label if both have one */
    int64_t old[FF_MEASURE_COUNT]; /* in a diff, the values of the first label */
    bool is_new;                   /* of a kernel that grew from 0, since the first label lacks it */
} ff_ranked_t;

/* Set `limit`, and leave the rest zero. */
typedef struct {
    uint32_t limit;
    uint64_t count;     /* of all that were offered */
    ff_ranked_t *items; /* stb_ds array; it owns their entries */
} ff_ranking_t;

/* Copies the entry if the item may stay. */
void ff_ranking_offer(ff_ranking_t *ranking, const ff_ranked_t *item);

/* Leaves at most `limit` items, the highest first. Names break ties. */
void ff_ranking_finish(ff_ranking_t *ranking);

void ff_ranking_clear(ff_ranking_t *ranking);

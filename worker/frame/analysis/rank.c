#include "worker/frame/analysis/rank.h"

#include "proto/array.h"

static int by_score(const void *left, const void *right, void *scores) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    const uint64_t *score = scores;
    return score[a] != score[b] ? FF_COMPARE(score[b], score[a]) : FF_COMPARE(a, b);
}

uint32_t *ff_rank(ff_arena_t *arena, const uint64_t *scores, uint32_t count) {
    uint32_t *order = FF_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_score, (void *)scores);
    return order;
}

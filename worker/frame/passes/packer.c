/* First fit gives each member in turn the lowest offset that is free of those it conflicts with. Take the
 * members of any layout from the bottom up, and first fit puts none higher than it was. So some order gives
 * the best layout, and the search is over orders: it fits a layout again from the top down, which never
 * raises it, and lets a member that sticks out above the bound go earlier. */
#include "worker/frame/passes/packer.h"

#include "worker/frame/analysis/peak.h"
#include "worker/frame/analysis/rank.h"
#include "worker/frame/passes/coloring.h"

enum {
    STEPS_PER_EFFORT = 200000, /* a step is one look at a member that is already placed */
    ROUNDS_PER_EFFORT_AND_MEMBER = 4,
};

typedef struct {
    const ff_lives_t *lives;
    int64_t start;
    int64_t bound;
    ff_packing_t best;
    ff_packing_t trial;
    uint64_t steps;
    uint64_t random;
} packer_t;

static int64_t lowest_free_offset(packer_t *packer, uint32_t placed, uint32_t member) {
    const ff_member_t *shape = &packer->lives->members[member];
    ff_bits_t conflicts = ff_row(packer->lives->conflicts, member);
    const ff_spot_t *spots = packer->trial.spots;
    int64_t offset = ff_align_up(packer->start, shape->alignment);
    uint32_t i = 0;
    for (; i < placed && spots[i].offset < offset + shape->size; i++)
        if (spots[i].end > offset && ff_bits_has(conflicts, spots[i].member))
            offset = ff_align_up(spots[i].end, shape->alignment);
    packer->steps += i + 1;
    return offset;
}

static void insert_spot(ff_spot_t *spots, uint32_t count, ff_spot_t spot) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (spots[middle].offset <= spot.offset)
            low = middle + 1;
        else
            high = middle;
    }
    memmove(&spots[low + 1], &spots[low], (count - low) * sizeof *spots);
    spots[low] = spot;
}

/* The layout that first fit gives becomes the best one if it ends at `limit` or below. */
static void try_order(packer_t *packer, const uint32_t *order, int64_t limit) {
    ff_packing_t *trial = &packer->trial;
    trial->end = packer->start;
    for (uint32_t placed = 0; placed < packer->lives->count; placed++) {
        ff_spot_t spot = {order[placed], lowest_free_offset(packer, placed, order[placed]), 0};
        spot.end = spot.offset + packer->lives->members[spot.member].size;
        if (spot.end > limit)
            return;
        trial->end = MAX(trial->end, spot.end);
        insert_spot(trial->spots, placed, spot);
    }
    ff_packing_t former = packer->best;
    packer->best = *trial;
    *trial = former;
}

/* Colour by colour, as they lie in the frame when each takes the place of its largest member. */
static const uint32_t *order_of_coloring(const ff_job_t *job, const ff_lives_t *lives,
                                         const uint32_t *by_size) {
    ff_coloring_t coloring = ff_color_in_order(job, lives, by_size);
    const uint32_t *home_of = ff_first_of_colors(job, lives, &coloring, by_size);
    uint64_t *earliness = FF_NEW(job->arena, uint64_t, lives->count);
    for (uint32_t member = 0; member < lives->count; member++)
        earliness[member] = lives->count - home_of[coloring.color_of[member]];
    return ff_rank(job->arena, earliness, lives->count);
}

/* Our own generator, since a result must not depend on a library's. */
static uint32_t random_below(packer_t *packer, uint32_t limit) {
    packer->random = packer->random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((packer->random >> 32) * limit >> 32);
}

static void move_earlier(packer_t *packer, uint32_t *order, uint32_t from) {
    uint32_t member = order[from];
    uint32_t to = random_below(packer, from + 1);
    memmove(&order[to + 1], &order[to], (from - to) * sizeof *order);
    order[to] = member;
}

static void propose_order(packer_t *packer, uint32_t *order) {
    uint32_t count = packer->lives->count;
    const ff_spot_t *spots = packer->best.spots;
    bool turns_over = random_below(packer, 2);
    for (uint32_t i = 0; i < count; i++)
        order[i] = spots[turns_over ? count - 1 - i : i].member;
    uint32_t chosen = random_below(packer, count);
    while (!turns_over && spots[chosen].end <= packer->bound)
        chosen = (chosen + 1) % count;
    move_earlier(packer, order, chosen);
    packer->steps += count;
}

/* A layout of the same height is accepted too, since a lower one is mostly several such steps away. */
static void search(const ff_job_t *job, packer_t *packer) {
    uint32_t *order = FF_NEW(job->arena, uint32_t, packer->lives->count);
    uint64_t rounds = (uint64_t)job->effort * ROUNDS_PER_EFFORT_AND_MEMBER * packer->lives->count;
    uint64_t last_step = packer->steps + (uint64_t)job->effort * STEPS_PER_EFFORT;
    for (; rounds > 0 && packer->steps < last_step && packer->best.end > packer->bound; rounds--) {
        propose_order(packer, order);
        try_order(packer, order, packer->best.end);
    }
}

ff_packing_t ff_find_packing(const ff_job_t *job, const ff_lives_t *lives, const uint64_t *weight,
                             int64_t start) {
    packer_t packer = {
        .lives = lives,
        .start = start,
        .bound = start + (int64_t)ff_find_peak(job->arena, lives).bytes,
        .best.spots = FF_NEW(job->arena, ff_spot_t, lives->count),
        .trial.spots = FF_NEW(job->arena, ff_spot_t, lives->count),
    };
    try_order(&packer, ff_rank(job->arena, weight, lives->count), INT64_MAX);
    if (packer.best.end == packer.bound)
        return packer.best;
    const uint32_t *by_size = ff_members_by_size(job, lives);
    try_order(&packer, order_of_coloring(job, lives, by_size), packer.best.end - 1);
    try_order(&packer, by_size, packer.best.end - 1);

    ff_packing_t greedy = {FF_NEW(job->arena, ff_spot_t, lives->count), packer.best.end};
    memcpy(greedy.spots, packer.best.spots, lives->count * sizeof *greedy.spots);
    search(job, &packer);
    return packer.best.end < greedy.end ? packer.best : greedy;
}

/* First fit gives each member in turn the lowest offset that is free of those it conflicts with. A few orders
 * bring most frames to the bound, and the search takes the rest. Members with intervals are too many for
 * either. */
#include "worker/frame/passes/packer.h"

#include "worker/frame/analysis/peak.h"
#include "worker/frame/analysis/rank.h"
#include "worker/frame/passes/coloring.h"
#include "worker/frame/passes/search.h"
#include "worker/frame/passes/skyline.h"

typedef struct {
    const ff_lives_t *lives;
    int64_t start;
    int64_t bound;
    ff_packing_t best;
    ff_packing_t trial;
} packer_t;

static int64_t lowest_free_offset(const packer_t *packer, uint32_t placed, uint32_t member) {
    const ff_member_t *shape = &packer->lives->members[member];
    ff_bits_t conflicts = ff_row(packer->lives->conflicts, member);
    const ff_placement_t *placements = packer->trial.placements;
    int64_t offset = ff_align_up(packer->start, shape->alignment);
    for (uint32_t i = 0; i < placed && placements[i].offset < offset + shape->size; i++)
        if (placements[i].end > offset && ff_bits_has(conflicts, placements[i].member))
            offset = ff_align_up(placements[i].end, shape->alignment);
    return offset;
}

static void insert_placement(ff_placement_t *placements, uint32_t count, ff_placement_t placement) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (placements[middle].offset <= placement.offset)
            low = middle + 1;
        else
            high = middle;
    }
    memmove(&placements[low + 1], &placements[low], (count - low) * sizeof *placements);
    placements[low] = placement;
}

/* The layout that first fit gives becomes the best one if it is lower. */
static void try_order(packer_t *packer, const uint32_t *order) {
    ff_packing_t *trial = &packer->trial;
    trial->end = packer->start;
    for (uint32_t placed = 0; placed < packer->lives->count; placed++) {
        ff_placement_t placement = {order[placed], lowest_free_offset(packer, placed, order[placed]), 0};
        placement.end = placement.offset + packer->lives->members[placement.member].size;
        if (placement.end >= packer->best.end)
            return;
        trial->end = MAX(trial->end, placement.end);
        insert_placement(trial->placements, placed, placement);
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

/* The layout becomes the best one if it is lower. */
static void try_offsets(packer_t *packer, const int64_t *offsets) {
    const ff_lives_t *lives = packer->lives;
    int64_t end = packer->start;
    for (uint32_t member = 0; member < lives->count; member++)
        end = MAX(end, offsets[member] + lives->members[member].size);
    if (end >= packer->best.end)
        return;
    g_auto(ff_arena_t) arena = {0};
    uint64_t *depths = FF_NEW(&arena, uint64_t, lives->count);
    for (uint32_t member = 0; member < lives->count; member++)
        depths[member] = (uint64_t)(end - offsets[member]);
    const uint32_t *upward = ff_rank(&arena, depths, lives->count);
    for (uint32_t i = 0; i < lives->count; i++) {
        uint32_t member = upward[i];
        packer->best.placements[i] =
            (ff_placement_t){member, offsets[member], offsets[member] + lives->members[member].size};
    }
    packer->best.end = end;
}

/* As the members lie in the frame when each colour takes the place of its largest one. */
static const int64_t *offsets_of_coloring(const ff_job_t *job, const packer_t *packer,
                                          const uint32_t *by_size) {
    const ff_lives_t *lives = packer->lives;
    ff_coloring_t coloring = ff_color_in_order(job, lives, by_size);
    const uint32_t *home_of = ff_first_of_colors(job, lives, &coloring, by_size);
    int64_t *offsets = FF_NEW(job->arena, int64_t, lives->count);
    int64_t end = packer->start;
    for (uint32_t member = 0; member < lives->count; member++) {
        uint32_t color = coloring.color_of[member];
        if (home_of[color] == member) {
            offsets[member] = ff_align_up(end, coloring.alignment[color]);
            end = offsets[member] + coloring.size[color];
        }
    }
    for (uint32_t member = 0; member < lives->count; member++)
        offsets[member] = offsets[home_of[coloring.color_of[member]]];
    return offsets;
}

static void try_skyline(packer_t *packer, const uint64_t *scores) {
    if (packer->best.end == packer->bound)
        return;
    const ff_lives_t *lives = packer->lives;
    g_auto(ff_arena_t) arena = {0};
    const uint32_t *order = ff_rank(&arena, scores, lives->count);
    try_offsets(packer, ff_stack_intervals(&arena, lives, lives->members, order, packer->start));
}

static void pack_by_intervals(const ff_job_t *job, packer_t *packer, const uint64_t *weight) {
    const ff_lives_t *lives = packer->lives;
    uint64_t *lengths = FF_NEW(job->arena, uint64_t, lives->count);
    uint64_t *areas = FF_NEW(job->arena, uint64_t, lives->count);
    for (uint32_t member = 0; member < lives->count; member++) {
        lengths[member] = lives->intervals[member].end - lives->intervals[member].first;
        areas[member] = lengths[member] * (uint64_t)lives->members[member].size;
    }
    try_skyline(packer, weight);
    try_skyline(packer, lengths);
    try_skyline(packer, areas);
    if (packer->best.end > packer->bound)
        try_offsets(packer, offsets_of_coloring(job, packer, ff_members_by_size(job, lives)));
}

static void pack_by_matrix(const ff_job_t *job, packer_t *packer, const uint64_t *weight) {
    const ff_lives_t *lives = packer->lives;
    packer->trial.placements = FF_NEW(job->arena, ff_placement_t, lives->count);
    try_order(packer, ff_rank(job->arena, weight, lives->count));
    if (packer->best.end == packer->bound)
        return;
    const uint32_t *by_size = ff_members_by_size(job, lives);
    try_order(packer, order_of_coloring(job, lives, by_size));
    try_order(packer, by_size);
    ff_search_limits_t limits = {packer->start, packer->bound, packer->best.end};
    const int64_t *offsets = ff_search_layout(job->arena, lives, limits, job->effort);
    if (offsets)
        try_offsets(packer, offsets);
}

ff_packing_t ff_find_packing(const ff_job_t *job, const ff_lives_t *lives, const uint64_t *weight,
                             int64_t start) {
    packer_t packer = {
        .lives = lives,
        .start = start,
        .bound = start + (int64_t)ff_find_peak(job->arena, lives).bytes,
        .best = {FF_NEW(job->arena, ff_placement_t, lives->count), INT64_MAX},
    };
    if (lives->intervals)
        pack_by_intervals(job, &packer, weight);
    else
        pack_by_matrix(job, &packer, weight);
    return packer.best;
}

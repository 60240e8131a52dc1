/* The packer and the bound, on random conflict graphs, against a search of every offset. */
#include "tests/oracle/random.h"
#include "worker/frame/analysis/peak.h"
#include "worker/frame/passes/coloring.h"
#include "worker/frame/passes/packer.h"

#include <criterion/criterion.h>

enum {
    MOST_SEARCHED = 7,
};

typedef enum {
    INTERVALS,
    ANY_GRAPH,
} shape_t;

static ff_lives_t random_lives(ff_arena_t *arena, ff_random_t *random, shape_t shape, uint32_t count,
                               uint32_t alignments) {
    ff_lives_t lives = {.count = count,
                        .members = FF_NEW(arena, ff_member_t, count),
                        .conflicts = ff_bit_matrix_new(arena, count, count)};
    uint32_t *end = FF_NEW(arena, uint32_t, count);
    uint32_t density = 20 + ff_below(random, 60);
    for (uint32_t member = 0; member < count; member++) {
        lives.members[member] =
            (ff_member_t){member, 0, 1 + ff_below(random, 6), 1U << ff_below(random, alignments)};
        end[member] = member + ff_below(random, count / 2 + 2);
        for (uint32_t earlier = 0; earlier < member; earlier++)
            if (shape == INTERVALS ? end[earlier] >= member : ff_chance(random, density))
                ff_bits_add(ff_row(lives.conflicts, member), earlier);
    }
    ff_mirror_conflicts(lives.conflicts, lives.count);
    return lives;
}

static bool collide(const ff_lives_t *lives, const int64_t *offsets, uint32_t a, uint32_t b) {
    return ff_bits_has(ff_row(lives->conflicts, a), b) && offsets[a] < offsets[b] + lives->members[b].size &&
           offsets[b] < offsets[a] + lives->members[a].size;
}

static bool fits_below(const ff_lives_t *lives, int64_t height) {
    int64_t offsets[MOST_SEARCHED + 1] = {0};
    uint32_t member = 0;
    while (member < lives->count) {
        bool is_free = true;
        for (uint32_t other = 0; other < member; other++)
            is_free &= !collide(lives, offsets, member, other);
        bool is_too_high = offsets[member] + lives->members[member].size > height;
        if (is_too_high && member-- == 0)
            return false;
        if (is_too_high || !is_free)
            offsets[member] += lives->members[member].alignment;
        else
            offsets[++member] = 0;
    }
    return true;
}

static int64_t optimum_up_to(const ff_lives_t *lives, int64_t height) {
    cr_assert(fits_below(lives, height));
    while (fits_below(lives, height - 1))
        height--;
    return height;
}

/* Fails the test unless the layout is valid. */
static int64_t packed_end(ff_arena_t *arena, const ff_lives_t *lives, uint32_t effort, int64_t start) {
    ff_job_t job = {.arena = arena, .effort = effort};
    ff_packing_t packing = ff_find_packing(&job, lives, FF_NEW(arena, uint64_t, lives->count), start);
    int64_t *offsets = FF_NEW(arena, int64_t, lives->count);
    ff_bits_t placed = ff_bits_new(arena, lives->count);
    bool is_valid = true;
    for (const ff_placement_t *placement = packing.placements; placement < packing.placements + lives->count;
         placement++) {
        const ff_member_t *member = &lives->members[placement->member];
        offsets[placement->member] = placement->offset;
        is_valid &= !ff_bits_has(placed, placement->member) && placement->offset >= start &&
                    placement->offset % member->alignment == 0 &&
                    placement->offset + member->size <= packing.end;
        FF_EACH_BIT (other, placed)
            is_valid &=
                !collide(lives, offsets, placement->member, other) && offsets[other] <= placement->offset;
        ff_bits_add(placed, placement->member);
    }
    cr_assert(is_valid);
    return packing.end;
}

Test(packer, the_bound_is_never_above_the_optimum_which_the_search_nearly_always_finds) {
    enum {
        CASES = 1500
    };
    uint32_t optimal = 0;
    for (uint32_t seed = 0; seed < CASES; seed++) {
        g_auto(ff_arena_t) arena = {0};
        ff_random_t random = {(uint64_t)seed << 32};
        ff_lives_t lives = random_lives(&arena, &random, seed % 2, 1 + seed % MOST_SEARCHED, 1 + seed % 3);
        int64_t end = packed_end(&arena, &lives, FF_DEFAULT_EFFORT, 0);
        int64_t optimum = optimum_up_to(&lives, end);
        cr_assert_leq((int64_t)ff_find_peak(&arena, &lives).bytes, optimum, "seed %u", seed);
        optimal += end == optimum;
    }
    cr_expect_geq(optimal, CASES * 98 / 100, "%u", optimal);
}

Test(packer, the_peak_of_intervals_is_the_most_that_is_live_together) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_auto(ff_arena_t) arena = {0};
        ff_random_t random = {(uint64_t)seed << 32};
        ff_lives_t lives = random_lives(&arena, &random, INTERVALS, 1 + seed, 1);
        int64_t most = 0;
        for (uint32_t member = 0; member < lives.count; member++) {
            int64_t live_at_its_start = lives.members[member].size;
            FF_EACH_BIT (other, ff_row(lives.conflicts, member))
                live_at_its_start += other < member ? lives.members[other].size : 0;
            most = MAX(most, live_at_its_start);
        }
        cr_assert_eq((int64_t)ff_find_peak(&arena, &lives).bytes, most, "seed %u", seed);
    }
}

static int64_t end_of_coloring(ff_arena_t *arena, const ff_lives_t *lives, int64_t start) {
    ff_job_t job = {.arena = arena};
    const uint32_t *by_size = ff_members_by_size(&job, lives);
    ff_coloring_t coloring = ff_color_in_order(&job, lives, by_size);
    const uint32_t *home_of = ff_first_of_colors(&job, lives, &coloring, by_size);
    for (uint32_t member = 0; member < lives->count; member++) {
        uint32_t color = coloring.color_of[member];
        if (home_of[color] == member)
            start = ff_align_up(start, coloring.alignment[color]) + coloring.size[color];
    }
    return start;
}

Test(packer, more_effort_is_never_worse_and_none_is_no_worse_than_colouring) {
    int64_t gained = 0;
    for (uint32_t seed = 0; seed < 120; seed++) {
        g_auto(ff_arena_t) arena = {0};
        ff_random_t random = {(uint64_t)seed << 32};
        ff_lives_t lives = random_lives(&arena, &random, seed % 2, 1 + seed * 3 / 4, 4);
        int64_t start = ff_below(&random, 9);
        int64_t greedy = packed_end(&arena, &lives, 0, start);
        int64_t searched = packed_end(&arena, &lives, 1, start);
        cr_assert_leq(greedy, end_of_coloring(&arena, &lives, start), "seed %u", seed);
        cr_assert_leq(searched, greedy, "seed %u", seed);
        cr_assert_leq(packed_end(&arena, &lives, 2, start), searched, "seed %u", seed);
        gained += greedy - searched;
    }
    cr_expect_gt(gained, 0);
}

/* Gives the members a matrix that says what the intervals do. */
static void add_matrix(ff_arena_t *arena, ff_lives_t *lives, const ff_interval_t *intervals) {
    lives->conflicts = ff_bit_matrix_new(arena, lives->count, lives->count);
    for (uint32_t a = 0; a < lives->count; a++) {
        for (uint32_t b = 0; b < a; b++)
            if (intervals[a].layer != intervals[b].layer ||
                (intervals[a].first < intervals[b].end && intervals[b].first < intervals[a].end))
                ff_bits_add(ff_row(lives->conflicts, a), b);
    }
    ff_mirror_conflicts(lives->conflicts, lives->count);
}

Test(packer, intervals_give_valid_layouts_and_the_colours_and_peak_of_their_matrix) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_auto(ff_arena_t) arena = {0};
        ff_random_t random = {(uint64_t)seed << 32};
        ff_lives_t lives = random_lives(&arena, &random, INTERVALS, 1 + seed / 2, 4);
        uint32_t layers = 1 + seed % 2;
        ff_interval_t *intervals = FF_NEW(&arena, ff_interval_t, lives.count);
        for (uint32_t member = 0; member < lives.count; member++) {
            uint32_t first = ff_below(&random, 60);
            intervals[member] = ff_chance(&random, 3)
                                    ? FF_WHOLE_LINE
                                    : (ff_interval_t){first, first + 1 + ff_below(&random, 1 + seed % 40),
                                                      ff_below(&random, layers)};
        }
        add_matrix(&arena, &lives, intervals);
        ff_lives_t lined = lives;
        lined.intervals = intervals;
        int64_t start = ff_below(&random, 9);
        int64_t end = packed_end(&arena, &lined, 0, start);
        cr_assert_leq(end, end_of_coloring(&arena, &lives, start), "seed %u", seed);
        cr_assert_geq(end, start + (int64_t)ff_find_peak(&arena, &lined).bytes, "seed %u", seed);
        if (layers > 1)
            continue;
        cr_assert_eq(ff_find_peak(&arena, &lined).bytes, ff_find_peak(&arena, &lives).bytes, "seed %u", seed);
        ff_job_t job = {.arena = &arena};
        const uint32_t *order = ff_members_by_size(&job, &lives);
        cr_assert_arr_eq(ff_color_in_order(&job, &lined, order).color_of,
                         ff_color_in_order(&job, &lives, order).color_of, lives.count * sizeof(uint32_t));
    }
}

/* Cuts a rectangle into members, which then fill `height` bytes with no gap. */
static ff_lives_t cut_rectangle(ff_arena_t *arena, ff_random_t *random, uint32_t count, int64_t height) {
    ff_lives_t lives = {.count = 1, .members = FF_NEW(arena, ff_member_t, count)};
    ff_interval_t *intervals = FF_NEW(arena, ff_interval_t, count);
    lives.members[0] = (ff_member_t){.size = height, .alignment = 1};
    intervals[0].end = 1 << 16;
    while (lives.count < count) {
        uint32_t old = ff_below(random, lives.count);
        uint32_t length = intervals[old].end - intervals[old].first;
        int64_t size = lives.members[old].size;
        if (length < 1024 || size < height / 32)
            continue;
        uint32_t new = lives.count++;
        lives.members[new] = lives.members[old];
        intervals[new] = intervals[old];
        if (ff_chance(random, 50)) {
            intervals[new].first = intervals[old].end -= 1 + ff_below(random, length - 1);
        } else {
            lives.members[new].size = 1 + ff_below(random, (uint32_t)size - 1);
            lives.members[old].size -= lives.members[new].size;
        }
    }
    add_matrix(arena, &lives, intervals);
    return lives;
}

Test(packer, the_search_comes_near_a_layout_that_has_no_gap) {
    enum {
        HEIGHT = 4096,
        CASES = 12,
    };
    uint32_t missed_by_first_fit = 0;
    for (uint32_t seed = 0; seed < CASES; seed++) {
        g_auto(ff_arena_t) arena = {0};
        ff_random_t random = {(uint64_t)seed << 32};
        ff_lives_t lives = cut_rectangle(&arena, &random, 100 + 10 * seed, HEIGHT);
        missed_by_first_fit += packed_end(&arena, &lives, 0, 0) > HEIGHT * 103 / 100;
        cr_expect_leq(packed_end(&arena, &lives, FF_DEFAULT_EFFORT, 0), HEIGHT * 103 / 100, "seed %u", seed);
    }
    cr_expect_geq(missed_by_first_fit, CASES / 2, "%u", missed_by_first_fit);
}

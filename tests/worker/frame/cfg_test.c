#include "worker/frame/analysis/cfg.h"
#include "worker/frame/analysis/liveness.h"

#include <criterion/criterion.h>

enum {
    BLOCKS = 12
};

static ff_function_t *random_graph(GRand *random) {
    ff_function_t *function = ff_function_new();
    for (uint32_t number = 0; number < BLOCKS; number++) {
        ff_range_t successors = {FF_COUNT(function->successors), (uint32_t)g_rand_int_range(random, 0, 4)};
        for (uint32_t i = 0; i < successors.count; i++)
            arrput(function->successors, (uint32_t)g_rand_int_range(random, 0, BLOCKS));
        arrput(function->blocks, ((ff_block_t){.number = number, .successors = successors}));
    }
    return function;
}

/* The blocks that one edge or more lead to, avoiding those of `closed`. */
static uint32_t reached_from(const ff_function_t *function, uint32_t start, uint32_t closed) {
    uint32_t reached = 0;
    for (uint32_t round = 0; round < BLOCKS; round++) {
        for (uint32_t block = 0; block < BLOCKS; block++)
            if (block == start || reached >> block & 1)
                FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
                    reached |= 1U << *successor & ~closed;
    }
    return reached;
}

Test(cfg, a_block_has_loop_depth_exactly_if_it_is_on_a_cycle) {
    for (uint32_t seed = 0; seed < 500; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(ff_function_t) function = random_graph(random);
        g_auto(ff_arena_t) arena = {0};
        ff_cfg_t cfg = ff_cfg_of(&arena, function);
        uint32_t reachable = reached_from(function, 0, 0) | 1;
        for (uint32_t block = 0; block < BLOCKS; block++) {
            bool on_cycle = (reachable & reached_from(function, block, 0)) >> block & 1;
            if (ff_is_reachable(&cfg, block) != (reachable >> block & 1) ||
                (cfg.loop_depth[block] > 0) != on_cycle)
                cr_assert_fail("seed %u, bb.%u", seed, block);
        }
    }
}

Test(cfg, a_dominator_is_the_nearest_block_that_no_path_avoids) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(ff_function_t) function = random_graph(random);
        g_auto(ff_arena_t) arena = {0};
        ff_cfg_t cfg = ff_cfg_of(&arena, function);
        const uint32_t *dominators = ff_dominators(&arena, &cfg, BLOCKS).immediate;
        for (uint32_t rank = 1; rank < cfg.reachable_count; rank++) {
            uint32_t block = cfg.order[rank];
            uint32_t nearest = rank - 1;
            while (nearest > 0 && reached_from(function, 0, 1U << cfg.order[nearest]) >> block & 1)
                nearest--;
            cr_assert_eq(dominators[block], cfg.order[nearest], "seed %u, bb.%u", seed, block);
        }
    }
}

Test(lives, conflicts_are_mirrored_across_tiles) {
    enum {
        MEMBERS = 150
    };
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    ff_bit_matrix_t conflicts = ff_bit_matrix_new(&arena, MEMBERS, MEMBERS);
    ff_bit_matrix_t expected = ff_bit_matrix_new(&arena, MEMBERS, MEMBERS);
    for (uint32_t i = 0; i < 3000; i++) {
        uint32_t a = (uint32_t)g_rand_int_range(random, 0, MEMBERS);
        uint32_t b = (uint32_t)g_rand_int_range(random, 0, MEMBERS);
        ff_bits_add(ff_row(conflicts, a), b);
        if (a != b) {
            ff_bits_add(ff_row(expected, a), b);
            ff_bits_add(ff_row(expected, b), a);
        }
    }
    ff_mirror_conflicts(conflicts, MEMBERS);
    cr_assert_arr_eq(conflicts.words, expected.words, sizeof(uint64_t) * MEMBERS * expected.row_words);
}

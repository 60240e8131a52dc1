/* Seeded choices that are the same on every machine. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} ff_random_t;

/* The finaliser of SplitMix64, over two words. */
static inline uint64_t ff_mix(uint64_t a, uint64_t b) {
    uint64_t x = a * 0x9e3779b97f4a7c15U + b * 0xd1342543de82ef95U + 1;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static inline uint32_t ff_below(ff_random_t *random, uint32_t limit) {
    g_assert(limit > 0);
    return (uint32_t)(ff_mix(random->state++, 0) % limit);
}

static inline bool ff_chance(ff_random_t *random, uint32_t percent) {
    return ff_below(random, 100) < percent;
}

#define FF_PICK(random, table) ((table)[ff_below(random, G_N_ELEMENTS(table))])
#define FF_PICK_FROM(random, array) ((array)[ff_below(random, FF_COUNT(array))])

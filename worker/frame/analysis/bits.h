/* Sets of small numbers, as rows of a bit matrix. */
#pragma once

#include "proto/arena.h"
#include "proto/array.h"

#include <stdbool.h>

typedef struct {
    uint64_t *words;
    uint32_t word_count;
} ff_bits_t;

typedef struct {
    uint64_t *words;
    uint32_t row_words;
} ff_bit_matrix_t;

static inline ff_bit_matrix_t ff_bit_matrix_new(ff_arena_t *arena, uint32_t rows, uint32_t columns) {
    uint32_t row_words = (columns + 63) / 64;
    return (ff_bit_matrix_t){FF_NEW(arena, uint64_t, (size_t)rows * row_words), row_words};
}

static inline ff_bits_t ff_row(ff_bit_matrix_t matrix, uint32_t row) {
    return (ff_bits_t){matrix.words + (size_t)row * matrix.row_words, matrix.row_words};
}

static inline ff_bits_t ff_bits_new(ff_arena_t *arena, uint32_t size) {
    return ff_row(ff_bit_matrix_new(arena, 1, size), 0);
}

static inline bool ff_bits_has(ff_bits_t bits, uint32_t bit) {
    return bits.words[bit / 64] >> bit % 64 & 1;
}

static inline void ff_bits_add(ff_bits_t bits, uint32_t bit) {
    bits.words[bit / 64] |= UINT64_C(1) << bit % 64;
}

static inline void ff_bits_remove(ff_bits_t bits, uint32_t bit) {
    bits.words[bit / 64] &= ~(UINT64_C(1) << bit % 64);
}

static inline void ff_bits_clear(ff_bits_t bits) {
    memset(bits.words, 0, bits.word_count * sizeof *bits.words);
}

/* Adds all numbers below `size`, which is what the set was made for. */
static inline void ff_bits_fill(ff_bits_t bits, uint32_t size) {
    memset(bits.words, 0xff, size / 64 * sizeof *bits.words);
    if (size % 64)
        bits.words[size / 64] = UINT64_MAX >> (64 - size % 64);
}

static inline void ff_bits_copy(ff_bits_t to, ff_bits_t from) {
    memcpy(to.words, from.words, to.word_count * sizeof *to.words);
}

/* Whether `to` grew. */
static inline bool ff_bits_unite(ff_bits_t to, ff_bits_t from) {
    uint64_t added = 0;
    for (uint32_t word = 0; word < to.word_count; word++) {
        added |= from.words[word] & ~to.words[word];
        to.words[word] |= from.words[word];
    }
    return added != 0;
}

static inline void ff_bits_intersect(ff_bits_t to, ff_bits_t from) {
    for (uint32_t word = 0; word < to.word_count; word++)
        to.words[word] &= from.words[word];
}

static inline bool ff_bits_overlap(ff_bits_t a, ff_bits_t b) {
    for (uint32_t word = 0; word < a.word_count; word++)
        if (a.words[word] & b.words[word])
            return true;
    return false;
}

/* The least member that is not below `from`, or FF_NONE. */
static inline uint32_t ff_bits_next(ff_bits_t bits, uint32_t from) {
    uint64_t wanted = UINT64_MAX << from % 64;
    for (uint32_t word = from / 64; word < bits.word_count; word++, wanted = UINT64_MAX)
        if (bits.words[word] & wanted)
            return word * 64 + (uint32_t)__builtin_ctzll(bits.words[word] & wanted);
    return FF_NONE;
}

#define FF_EACH_BIT(bit, bits)                                                                               \
    for (uint32_t(bit) = ff_bits_next(bits, 0); (bit) != FF_NONE; (bit) = ff_bits_next(bits, (bit) + 1))

/* Proves that a term of `before` and a term of `after` are equal at a point, on every path to it.
 *
 * An equation is carried backward. A move that writes one of its terms puts the source in its place. It holds
 * once the terms are the same, since the sides agree on every register that is read, or once the term of
 * `before` is undefined. Only the writes of its two terms are visited, and each block once. */
#pragma once

#include "worker/frame/check/timeline.h"

typedef struct {
    ff_term_t before;
    ff_term_t after;
    uint32_t block;
    uint32_t time; /* it is to hold just before this */
} ff_equation_t;

typedef struct {
    ff_timeline_t *timeline;
    GHashTable *assumed; /* from two terms to the points at which they are taken to be equal */
    bool failed_after_pause;
} ff_prover_t;

ff_prover_t ff_prover_new(ff_timeline_t *timeline);
void ff_prover_clear(ff_prover_t *prover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_prover_t, ff_prover_clear)

/* If it fails, `mismatch` is the write where the sides part, and the prover must not be used again. */
bool ff_prove(ff_prover_t *prover, ff_equation_t equation, ff_place_t *mismatch);

/* Rule 5 (callee_saves.c). */
bool ff_check_needs_callee_saves(const ff_checker_t *checker);
bool ff_check_callee_saves(ff_prover_t *prover);

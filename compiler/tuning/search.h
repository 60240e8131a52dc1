/* Looks for the candidates with the least scratch. It adds a few options at a time to the best candidate so
 * far, first those that gained most when they were last tried. It ends when there is no scratch or no spill
 * left, when no option helps, or when the effort is spent. */
#pragma once

#include "compiler/tuning/portfolio.h"
#include "compiler/tuning/unit.h"

typedef struct {
    ff_candidate_t candidate;
    GBytes *optimised;
    uint64_t scratch;
} ff_leader_t;

/* Declare it as `g_auto(ff_leaders_t) leaders = NULL`. It is an stb_ds array. */
typedef ff_leader_t *ff_leaders_t;

/* Those whose assembly has less scratch than the plain compile's and is no worse, the best first. */
bool ff_search(const ff_tuned_unit_t *unit, ff_leaders_t *leaders, GError **error);

/* The code of a winner is at most 1.05 times that of the plain compile. */
static inline bool ff_code_is_acceptable(uint64_t bytes, uint64_t plain_bytes) {
    return 100 * bytes <= 105 * plain_bytes;
}

void ff_leaders_free(ff_leaders_t leaders);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(ff_leaders_t, ff_leaders_free, NULL)

/* Finds which function of the old side is which of the new. docs/gate.md has the rules.
 *
 * What has the same module, name and GPU on both sides is passed on at once. Only the other kernels wait in
 * memory, to be matched across files at the end. A kernel is a function that has a final scratch size. */
#pragma once

#include "report/stats/pairing.h"
#include "report/stats/query.h"

/* The entries of one module, function and GPU, by stage. There may be none. */
typedef struct {
    const ff_entry_t *entries;
    size_t count;
} ff_entries_t;

/* Takes the pairs of one function. They last for the call. */
typedef void (*ff_pairs_fn)(const ff_row_pair_t *pairs, void *context);

typedef struct ff_matcher ff_matcher_t;

ff_matcher_t *ff_matcher_new(const ff_query_t *query, ff_pairs_fn take, void *context);
void ff_matcher_add(ff_matcher_t *matcher, ff_entries_t a, ff_entries_t b);

/* Passes on the kernels that waited. */
void ff_matcher_finish(ff_matcher_t *matcher);

void ff_matcher_destroy(ff_matcher_t *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_matcher_t, ff_matcher_destroy)

/* Equal for kernels of one symbol, GPU and final figures, such as one in an object and in its library. */
uint64_t ff_kernel_fingerprint(const ff_entry_t *entry);

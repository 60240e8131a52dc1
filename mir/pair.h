/* One function as two files have it, made ready for the checker. Flags such as `nuw` and markers such as
 * `mmra` must be equal. A memory operand may lose `invariant` and metadata, and nothing else. */
#pragma once

#include "mir/mir.h"

typedef struct {
    /* Both have the stage of `before`, number their names and symbols alike, and have `ir_root` filled. An
     * instruction's flags also tell apart what a function does not record, such as `nuw`. Instructions have
     * the indices that they have in the files. */
    ff_function_t *before;
    ff_function_t *after;

    /* A function records only that a memory operand has metadata, and nothing of its atomic ordering. This is
     * the first instruction of each function where `after` changes such a detail, or adds a claim. */
    bool details_differ;
    uint32_t differing[2]; /* FF_NONE in a function that has no such instruction */
} ff_mir_pair_t;

/* `after` was read with `before` as the option `like`. Both entries have a function, of one name. */
ff_mir_pair_t ff_mir_pair(const ff_mir_file_t *before, uint32_t before_index, const ff_mir_file_t *after,
                          uint32_t after_index);

void ff_mir_pair_clear(ff_mir_pair_t *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_mir_pair_t, ff_mir_pair_clear)

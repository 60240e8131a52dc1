/* Where the CFG does not show which lanes run.
 *
 * A lane that a branch switches off follows an edge around the code that it skips, and is switched on where
 * that edge ends. But exec also changes without an edge: from whole quads to exact pixels and back, in a
 * waterfall loop, or in inline assembly. */
#pragma once

#include "worker/frame/analysis/bits.h"
#include "worker/frame/analysis/job.h"

/* Sets of instructions. */
typedef struct {
    /* Of saves: a lane may skip it although its path leads through it, and be switched on again later. */
    ff_bits_t skipped;
    /* Waiting lanes run it too: in a strict region, or between `S_OR_SAVEEXEC -1` and the move back. */
    ff_bits_t whole_wave;
} ff_lanes_t;

ff_lanes_t ff_find_lanes(const ff_job_t *job);

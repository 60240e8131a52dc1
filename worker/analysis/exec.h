/* Where the CFG does not show which lanes run.
 *
 * A lane that a branch switches off follows an edge around the code that it skips, and is switched on where
 * that edge ends. But exec also changes without an edge: from whole quads to exact pixels and back, in a
 * waterfall loop, or in inline assembly. */
#pragma once

#include "worker/analysis/bits.h"
#include "worker/analysis/job.h"

/* For each instruction that is a save: whether a lane may skip it although its path leads through it, and be
 * switched on again later. */
ff_bits_t ff_saves_that_lanes_skip(const ff_job_t *job);

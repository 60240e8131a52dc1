/* The figures that a result reports. */
#pragma once

#include "worker/frame/analysis/lives.h"

/* One past the highest byte of any fixed object in memory. */
int64_t ff_end_of_fixed(const ff_function_t *function);

/* The start is an offset in the frame. The end counts from that start, as the offsets in the block do. */
int64_t ff_start_of_local_block(const ff_function_t *function);
int64_t ff_end_of_local_block(const ff_function_t *function);

/* Bytes per lane of the objects in memory, laid out as llc will: fixed ones, the local block, then the rest
 * in their order, each aligned. */
uint64_t ff_frame_bytes(const ff_function_t *function);

/* The lives that can be seen at the function's stage: of locals, or of the spill slots in memory. */
ff_lives_t ff_frame_lives(const ff_job_t *job);

/* Bytes below which no layout can go, given those lives. */
uint64_t ff_frame_bound(const ff_job_t *job);

/* VGPR lanes that hold SGPRs, and those that the SGPR slots will take. */
uint64_t ff_lane_count(const ff_job_t *job);

uint64_t ff_copy_count(const ff_job_t *job);

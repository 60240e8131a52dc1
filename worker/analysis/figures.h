/* The figures that a result reports. */
#pragma once

#include "worker/analysis/job.h"

/* Bytes per lane of the objects in memory, laid out as llc will: fixed ones, the local block, then the rest
 * in their order, each aligned. */
uint64_t ff_frame_bytes(const ff_function_t *function);

/* Bytes below which no layout can go, given the lives that can be seen at the function's stage. */
uint64_t ff_frame_bound(const ff_job_t *job);

/* VGPR lanes that hold SGPRs, and those that the SGPR slots will take. */
uint64_t ff_lane_count(const ff_job_t *job);

uint64_t ff_copy_count(const ff_job_t *job);

/* Which physical SGPRs and VGPRs a function touches anywhere. */
#pragma once

#include "worker/frame/amdgpu/calls.h"
#include "worker/frame/analysis/job.h"

enum {
    FF_TOUCH_NAMED = 1 << 0,
    FF_TOUCH_CHANGED = 1 << 1, /* by an instruction, or by a call whose mask does not preserve it */
    FF_TOUCH_RESERVED = 1 << 2,
    FF_TOUCH_LIVE_IN = 1 << 3, /* to some block */
};

typedef struct {
    uint8_t sgprs[FF_SGPR_COUNT];
    uint8_t vgprs[FF_VGPR_COUNT];
} ff_touched_t;

ff_touched_t ff_touched_registers(const ff_job_t *job);

/* Instructions that access scratch memory: where their address is, and which offsets each GPU takes. */
#pragma once

#include "worker/frame/check/classes.h"

typedef enum {
    FF_SCRATCH_NONE,
    FF_SCRATCH_BUFFER, /* BUFFER_*_OFFEN */
    FF_SCRATCH_VECTOR,
    FF_SCRATCH_SCALAR, /* _SADDR */
    FF_SCRATCH_BOTH,   /* _SVS; the address is the scalar one */
} ff_scratch_mode_t;

typedef struct {
    ff_scratch_mode_t mode;
    uint32_t address; /* positions of the two operands */
    uint32_t immediate;
} ff_check_scratch_form_t;

ff_check_scratch_form_t ff_check_scratch_form(const char *opcode);

/* 9 for gfx90a, 10 for gfx1030; 0 if the GPU is not one that we know. */
uint32_t ff_check_generation(const char *gpu);

/* Whether the GPU may spill to AGPRs, which ignores the offset operand. An unknown one may. */
bool ff_check_ignores_spill_offset(const char *gpu);

/* Why the immediate may not change from `old` to `new`, or NULL. An unknown GPU takes what all take. */
const char *ff_check_immediate_fault(const char *gpu, ff_scratch_mode_t mode, int64_t old, int64_t new);

/* What AMDGPU's calling conventions preserve. */
#pragma once

#include "proto/function.h"

enum {
    FF_SGPR_COUNT = 106,
    FF_VGPR_COUNT = 256,
    FF_RETURN_ADDRESS_SGPR = 30, /* and the next */
    FF_STACK_POINTER_SGPR = 32,
    FF_FRAME_POINTER_SGPR = 33,
    FF_BASE_POINTER_SGPR = 34,
};

static inline ff_physreg_t ff_sgpr(uint32_t number) {
    return FF_PHYSREG(FF_FILE_SGPR, 2 * number, 2);
}

static inline ff_physreg_t ff_vgpr(uint32_t number) {
    return FF_PHYSREG(FF_FILE_VGPR, 2 * number, 2);
}

/* `reg` is one SGPR or VGPR. Only the C and gfx conventions are known to save any. */
bool ff_is_callee_saved(const ff_function_t *function, ff_convention_t convention, ff_physreg_t reg);

/* A mask that we do not know preserves nothing. */
bool ff_mask_preserves(const ff_function_t *function, const ff_operand_t *mask, ff_physreg_t reg);

#include "worker/frame/amdgpu/calls.h"

static const struct {
    const char *name;
    ff_convention_t convention;
} named_masks[] = {
    {"csr_amdgpu", FF_CONVENTION_C},
    {"csr_amdgpu_gfx90ainsts", FF_CONVENTION_C},
    {"csr_amdgpu_si_gfx", FF_CONVENTION_GFX},
    {"csr_amdgpu_si_gfx_gfx90ainsts", FF_CONVENTION_GFX},
};

bool ff_is_callee_saved(const ff_function_t *function, ff_convention_t convention, ff_physreg_t reg) {
    uint32_t number = ff_physreg_first(reg) / 2;
    if (convention != FF_CONVENTION_C && convention != FF_CONVENTION_GFX)
        return false;
    if (ff_physreg_file(reg) == FF_FILE_VGPR)
        return number >= 40 && number / 8 % 2 == 1;
    if (convention == FF_CONVENTION_GFX)
        return (number >= 4 && number < 32) || number >= 64;
    /* LLVM 22 leaves every other eight to the caller. */
    return number >= 30 &&
           (ff_has_llvm19_forms(&function->properties) || number < 40 || number >= 96 || number / 8 % 2 == 0);
}

bool ff_mask_preserves(const ff_function_t *function, const ff_operand_t *mask, ff_physreg_t reg) {
    if (mask->kind == FF_OPERAND_CUSTOM_MASK) {
        FF_EACH_IN (preserved, function->mask_registers, function->masks[mask->value])
            if (*preserved == reg)
                return true;
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(named_masks); i++)
        if (g_str_equal(function->names[mask->value], named_masks[i].name))
            return ff_is_callee_saved(function, named_masks[i].convention, reg);
    return false;
}

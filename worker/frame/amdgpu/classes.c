#include "worker/frame/amdgpu/classes.h"

#include "proto/array.h"

#include <stdio.h>

/* Sets of widths: bit n stands for n dwords, and bit 0 for half of one. */
#define DWORDS(n) (UINT64_C(1) << (n))
#define HALF DWORDS(0)
#define WIDE (DWORDS(13) - DWORDS(3) + DWORDS(16) + DWORDS(32))
#define TUPLES (DWORDS(2) | WIDE)
#define INDEX_WIDTHS (DWORDS(7) - HALF + DWORDS(8) + DWORDS(16))

enum {
    AV = FF_REGS_VGPR | FF_REGS_AGPR,
    LO256 = FF_REGS_VGPR_BELOW_128 | FF_REGS_VGPR_BELOW_256,
    SCALAR = FF_REGS_SGPR | FF_REGS_SPECIAL | FF_REGS_NULL,
    EXEC = FF_REGS_EXEC_LO | FF_REGS_EXEC_HI,
};

/* A class is named prefix, width in bits, suffix. No row has a class that lies within one of a later row. */
static const struct {
    const char *prefix;
    const char *suffix;
    uint64_t widths;
    uint8_t alignment;
    uint16_t registers;
    uint8_t since; /* LLVM version */
} families[] = {
    {"av_", "", DWORDS(1) | TUPLES, 2, AV, 19},
    {"av_", "_align2", TUPLES, 4, AV, 19},
    {"vgpr_", "", HALF, 1, FF_REGS_VGPR, 19},
    {"vgpr_", "", DWORDS(1), 2, FF_REGS_VGPR, 19},
    {"vgpr_", "_lo256", DWORDS(1), 2, LO256, 22},
    {"vgpr_", "_lo128", DWORDS(1), 2, FF_REGS_VGPR_BELOW_128, 19},
    {"vreg_", "", TUPLES, 2, FF_REGS_VGPR, 19},
    {"vreg_", "_align2", TUPLES, 4, FF_REGS_VGPR, 19},
    {"vreg_", "_lo256_align2", TUPLES, 4, LO256, 22},
    {"agpr_", "", DWORDS(1), 2, FF_REGS_AGPR, 19},
    {"areg_", "", TUPLES, 2, FF_REGS_AGPR, 19},
    {"areg_", "_align2", TUPLES, 4, FF_REGS_AGPR, 19},
    {"sreg_", "", DWORDS(1), 2, SCALAR | FF_REGS_M0 | EXEC, 19},
    {"sreg_", "_xexec_hi", DWORDS(1), 2, SCALAR | FF_REGS_M0 | FF_REGS_EXEC_LO, 19},
    {"sreg_", "_xm0", DWORDS(1), 2, SCALAR | EXEC, 19},
    {"sreg_", "_xexec", DWORDS(1), 2, SCALAR | FF_REGS_M0, 19},
    {"sreg_", "_xexec_hi_and_sreg_32_xm0", DWORDS(1), 2, SCALAR | FF_REGS_EXEC_LO, 19},
    {"sreg_", "_xm0_xexec", DWORDS(1), 2, SCALAR, 19},
    {"sgpr_", "", DWORDS(1), 2, FF_REGS_SGPR, 19},
    {"sreg_", "", DWORDS(2), 4, SCALAR | EXEC, 19},
    {"sreg_", "_xexec", DWORDS(2), 4, SCALAR, 19},
    {"sreg_", "_xexec_xnull", DWORDS(2), 4, FF_REGS_SGPR | FF_REGS_SPECIAL, 22},
    {"sgpr_", "", DWORDS(2), 4, FF_REGS_SGPR, 19},
    {"ccr_sgpr_", "", DWORDS(2), 4, FF_REGS_SGPR_CALLER_SAVED, 19},
    {"gfx_ccr_sgpr_", "", DWORDS(2), 4, FF_REGS_SGPR_GFX_CALLER_SAVED, 19},
    {"sgpr_", "", WIDE, 8, FF_REGS_SGPR, 19},
};

static bool has_width(uint64_t widths, uint64_t halves) {
    return (halves == 1 || (halves > 0 && halves % 2 == 0)) && halves <= FF_MAX_REGISTER_HALVES &&
           (widths & DWORDS(halves / 2));
}

static ff_class_t member_of(size_t family, uint64_t halves) {
    return (ff_class_t){(uint8_t)family, (uint8_t)halves, families[family].alignment,
                        families[family].registers};
}

ff_class_t ff_class_parse(const char *name) {
    for (size_t family = 0; family < G_N_ELEMENTS(families); family++) {
        if (name[0] != families[family].prefix[0] || !g_str_has_prefix(name, families[family].prefix))
            continue;
        char *suffix = NULL;
        uint64_t bits = g_ascii_strtoull(name + strlen(families[family].prefix), &suffix, 10);
        if (bits % 16 == 0 && has_width(families[family].widths, bits / 16) &&
            g_str_equal(suffix, families[family].suffix))
            return member_of(family, bits / 16);
    }
    return (ff_class_t){0};
}

void ff_class_format(ff_class_t class, char name[FF_CLASS_NAME_SIZE]) {
    snprintf(name, FF_CLASS_NAME_SIZE, "%s%d%s", families[class.family].prefix, class.halves * 16,
             families[class.family].suffix);
}

bool ff_class_holding(ff_class_t outer, ff_class_t inner, uint32_t offset, ff_class_t *joined) {
    if (offset + inner.halves > outer.halves || offset % inner.alignment != 0 ||
        (inner.halves < outer.halves && !ff_subreg_width_exists(inner.halves)))
        return false;
    uint32_t allowed = outer.registers & inner.registers;
    for (size_t family = outer.family; family < G_N_ELEMENTS(families); family++) {
        if (has_width(families[family].widths, outer.halves) && !(families[family].registers & ~allowed) &&
            families[family].alignment >= MAX(outer.alignment, inner.alignment)) {
            *joined = member_of(family, outer.halves);
            return true;
        }
    }
    return false;
}

bool ff_subreg_width_exists(uint32_t halves) {
    return has_width(INDEX_WIDTHS, halves);
}

ff_class_t *ff_all_classes(uint32_t llvm_version) {
    ff_class_t *classes = NULL;
    for (size_t family = 0; family < G_N_ELEMENTS(families); family++)
        for (uint32_t halves = 1; halves <= FF_MAX_REGISTER_HALVES; halves++)
            if (families[family].since <= llvm_version && has_width(families[family].widths, halves))
                arrput(classes, member_of(family, halves));
    return classes;
}

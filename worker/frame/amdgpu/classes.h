/* AMDGPU's allocatable register classes and subregister indices, which LLVM 19 and 22 name alike. */
#pragma once

#include "proto/register.h"

/* Disjoint sets of registers, fine enough to tell all classes apart. */
enum {
    FF_REGS_VGPR_BELOW_128 = 1 << 0,
    FF_REGS_VGPR_BELOW_256 = 1 << 1,
    FF_REGS_VGPR_HIGH = 1 << 2,
    FF_REGS_AGPR = 1 << 3,
    FF_REGS_SGPR_CALLER_SAVED = 1 << 4,
    FF_REGS_SGPR_GFX_CALLER_SAVED = 1 << 5,
    FF_REGS_SGPR_OTHER = 1 << 6,
    FF_REGS_SPECIAL = 1 << 7, /* vcc, the trap registers and the like */
    FF_REGS_NULL = 1 << 8,
    FF_REGS_M0 = 1 << 9,
    FF_REGS_EXEC_LO = 1 << 10,
    FF_REGS_EXEC_HI = 1 << 11,

    FF_REGS_VGPR = FF_REGS_VGPR_BELOW_128 | FF_REGS_VGPR_BELOW_256 | FF_REGS_VGPR_HIGH,
    FF_REGS_SGPR = FF_REGS_SGPR_CALLER_SAVED | FF_REGS_SGPR_GFX_CALLER_SAVED | FF_REGS_SGPR_OTHER,
};

enum {
    FF_CLASS_NAME_SIZE = 40,
};

/* Widths and alignments are in halves of 16 bits. */
typedef struct {
    uint8_t family; /* row of the table */
    uint8_t halves; /* 0 for a class that we do not know */
    uint8_t alignment;
    uint16_t registers; /* FF_REGS_* */
} ff_class_t;

ff_class_t ff_class_parse(const char *name);
void ff_class_format(ff_class_t class, char name[FF_CLASS_NAME_SIZE]);

/* The largest part of `outer` whose subregister at `offset` is of class `inner`. False if there is none. */
bool ff_class_holding(ff_class_t outer, ff_class_t inner, uint32_t offset, ff_class_t *joined);

/* Whether there are subregister indices of this width. Each width has one at every offset. */
bool ff_subreg_width_exists(uint32_t halves);

/* For tests: every class that the LLVM version has, as an stb_ds array. */
ff_class_t *ff_all_classes(uint32_t llvm_version);

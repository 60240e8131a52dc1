/* What the generator and the interpreter agree on about the world outside a function. */
#pragma once

#include "proto/function.h"

enum {
    /* Only this many lanes of the wave run threads and have private memory. Lane reads and writes reach all.
     */
    FF_THREADS = 8,
    /* Locals come first among the objects. */
    FF_MAX_LOCALS = 8,
    FF_MAX_GENERATED_OBJECTS = 64,
};

/* A symbol below FF_CALLEE_PLAIN is an IR pointer. Its bits are the locals that it may derive from. */
enum {
    FF_CALLEE_PLAIN = 1 << FF_MAX_LOCALS,
    FF_CALLEE_USES_ARGUMENT, /* reads and then writes the dword that v0 points at */
    FF_CALLEE_KEEPS_ARGUMENT,
    FF_CALLEE_USES_KEPT,
    FF_SYMBOL_METADATA,
    FF_SYMBOL_COUNT,
};

static inline ff_physreg_t ff_sgprs(uint32_t first, uint32_t count) {
    return FF_PHYSREG(FF_FILE_SGPR, 2 * first, 2 * count);
}

static inline ff_physreg_t ff_vgprs(uint32_t first, uint32_t count) {
    return FF_PHYSREG(FF_FILE_VGPR, 2 * first, 2 * count);
}

static inline bool ff_sgpr_is_callee_saved(uint32_t sgpr, bool is_gfx, uint32_t llvm_version) {
    if (is_gfx)
        return (sgpr >= 4 && sgpr < 32) || sgpr >= 64;
    return sgpr >= 30 && (llvm_version == 19 || sgpr < 40 || sgpr >= 96 || sgpr / 8 % 2 == 0);
}

static inline bool ff_vgpr_is_callee_saved(uint32_t vgpr) {
    return vgpr >= 40 && vgpr / 8 % 2 == 1;
}

/* The largest offset that a MUBUF or a flat-scratch instruction can hold. */
static inline int64_t ff_largest_immediate(const char *gpu, bool is_mubuf) {
    if (g_str_has_prefix(gpu, "gfx12"))
        return (1 << 23) - 1;
    return !is_mubuf && g_str_has_prefix(gpu, "gfx10") ? 2047 : 4095;
}

/* Where a MUBUF or flat-scratch access has its immediate. FF_NONE for any other opcode. */
static inline uint32_t ff_immediate_position(const char *opcode) {
    if (g_str_has_prefix(opcode, "SCRATCH_"))
        return g_str_has_suffix(opcode, "_SVS") ? 3 : 2;
    return g_str_has_prefix(opcode, "BUFFER_") ? 4 : FF_NONE;
}

/* A class is known by its name: "sreg_64_xexec" is scalar and has four halves. */
static inline bool ff_vreg_is_scalar(const ff_function_t *function, int64_t vreg) {
    return function->names[function->vregs[vreg].class_name][0] == 's';
}

static inline uint32_t ff_vreg_halves(const ff_function_t *function, int64_t vreg) {
    const char *name = function->names[function->vregs[vreg].class_name];
    uint32_t bits = 0;
    while (*name && !g_ascii_isdigit(*name))
        name++;
    while (g_ascii_isdigit(*name))
        bits = 10 * bits + (uint32_t)(*name++ - '0');
    return bits / 16;
}

/* How many halves of a virtual register the operand names, and which. */
static inline uint32_t ff_operand_halves(const ff_function_t *function, const ff_operand_t *reg) {
    return reg->subreg ? ff_subreg_halves(reg->subreg) : ff_vreg_halves(function, reg->value);
}

static inline uint64_t ff_named_halves(const ff_function_t *function, const ff_operand_t *reg) {
    uint32_t halves = ff_operand_halves(function, reg);
    return (halves < 64 ? ((uint64_t)1 << halves) - 1 : UINT64_MAX) << ff_subreg_first(reg->subreg);
}

/* What the checker knows of AMDGPU: opcodes by name, and the calling conventions. */
#pragma once

#include "worker/frame/check/classes.h"

typedef enum {
    FF_DOES_OTHER,
    FF_DOES_DEBUG,
    FF_DOES_LIFETIME_START,
    FF_DOES_LIFETIME_END,
    FF_DOES_SAVE,
    FF_DOES_RESTORE,
    FF_DOES_LANE_WRITE,
    FF_DOES_LANE_READ,
    FF_DOES_IMPLICIT_DEF,
    FF_DOES_COPY,
    FF_DOES_MOVE, /* of a kind that may take the place of a copy of a constant */
    FF_DOES_KILL,
    FF_DOES_ENTER_STRICT,
    FF_DOES_EXIT_STRICT,
    FF_DOES_RETURN, /* tail calls too */
} ff_effect_t;

typedef struct {
    uint8_t effect;  /* ff_effect_t */
    bool saves_exec; /* to its first operand, before it writes exec */
    bool branches_on_exec;
    /* Of saves and restores: */
    bool is_scalar;
    bool is_whole_wave;
    uint16_t bytes; /* of moves too */
    /* Of moves: */
    uint8_t files; /* FF_IN_*, that it can write */
    bool has_short_literal;
} ff_meaning_t;

ff_meaning_t ff_check_meaning(const char *opcode);

/* For the C and amdgpu_gfx conventions. The return address counts. */
bool ff_check_is_callee_saved(const ff_properties_t *properties, ff_convention_t convention, uint32_t sgpr);

/* The stack pointer, the scratch descriptor, and the frame pointer of a function with calls. */
bool ff_check_is_frame_register(const ff_properties_t *properties, ff_physreg_t reg);

typedef enum {
    FF_CALL_PRESERVES,
    FF_CALL_CLOBBERS,
    FF_CALL_MAY_CLOBBER, /* the mask is not one that we know */
} ff_call_effect_t;

static inline bool ff_check_is_mask(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_NAMED_MASK || operand->kind == FF_OPERAND_CUSTOM_MASK;
}

/* What a call with this mask does to a 32-bit register. */
ff_call_effect_t ff_check_call_effect(const ff_function_t *function, const ff_operand_t *mask,
                                      ff_physreg_t reg);

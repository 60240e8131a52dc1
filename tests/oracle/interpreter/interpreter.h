/* Runs a generated function, or a rewrite of one, on a wave with lanes and an exec mask. Each object
 * has a real address, with its declared alignment and no more. A rewrite may give an undefined half any
 * value. It is wrong if:
 *
 * - its trace, or a debug value that still has a location, differs where the original's is defined;
 * - an access is outside every object, is less aligned than it says, or uses a slot of the wrong stack ID;
 * - an immediate does not fit its field on that GPU;
 * - a write and another access to the same bytes have memory operands that claim to be distinct.
 *
 * Not judged: claims of distinctness by the offset from an IR pointer or by `invariant`; the hardware's
 * faults with negative or unaligned offsets; frames beyond gfx12's immediate; and what a register class says
 * besides bank and width, such as tuple alignment or `xexec`. */
#pragma once

#include "proto/function.h"

/* 32 bits, and above them a flag for each half that is defined. An undefined half is all zeros. */
typedef uint64_t ff_value_t;

#define FF_DEFINED ((ff_value_t)3 << 32)

/* What a debug value shows once it has lost its register. It stands for any value. */
#define FF_NO_LOCATION ((ff_value_t)1 << 34)

typedef struct {
    ff_value_t value;
    uint32_t instruction;
    bool is_debug;
} ff_event_t;

typedef struct {
    ff_event_t *trace; /* what the function showed, and its callee-saved registers at the return */
    const char *fault; /* why the run broke off, or NULL */
    uint32_t last_instruction;
    bool has_returned; /* false after a fault, or at the step bound */
    bool has_diverged;
} ff_run_t;

/* `input` seeds the launch mask and all that is loaded or returned. `original` is the generated function,
 * which alone knows what the alias tags of each memory operand stand for. */
ff_run_t ff_interpret(const ff_function_t *function, const ff_function_t *original, uint64_t input);

void ff_run_clear(ff_run_t *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_run_t, ff_run_clear)

/* How `after` differs from `before` where that is defined, or NULL. The caller frees it. */
char *ff_run_difference(const ff_run_t *before, const ff_run_t *after, bool with_debug_values);

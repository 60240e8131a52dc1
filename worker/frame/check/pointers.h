/* Which frame objects each address of `before` may derive from. The order of instructions is not used.
 * An address derives from an object through any computation in registers but a comparison. */
#pragma once

#include "worker/frame/check/checker.h"

#define FF_SEVERAL_OBJECTS (FF_NONE - 1)

typedef struct {
    uint32_t object; /* reached through registers alone: one, FF_SEVERAL_OBJECTS or FF_NONE */
    uint32_t shared; /* some object that shares and may be reached, through memory too; or FF_NONE */
} ff_provenance_t;

typedef struct ff_pointers ff_pointers_t;

ff_pointers_t *ff_pointers_new(const ff_checker_t *checker);
void ff_pointers_destroy(ff_pointers_t *pointers);

/* Of the address that an instruction of `before` accesses. */
ff_provenance_t ff_pointers_address(const ff_pointers_t *pointers, uint32_t instruction);

/* Whether the instruction may access any object whose address has escaped. */
bool ff_pointers_reaches_escaped(const ff_pointers_t *pointers, uint32_t instruction);

/* An operand of a comparison or a subtraction. */
typedef struct {
    uint32_t instruction;
    uint32_t position;
} ff_comparand_t;

/* What the function does with one object's address, and with the values derived from it in registers. */
typedef struct {
    uint32_t *accesses;         /* the instructions that may access memory through it */
    ff_comparand_t *comparands; /* sorted */
    bool escapes;               /* to memory, a physical register, a call or an unknown instruction */
    bool is_stored;             /* or returned */
    bool meets_loaded_value;    /* in a comparison or a subtraction */
    /* The least rank of a block in which a PHI takes it; FF_NONE if none does. A register with several
     * definitions counts as a PHI of the entry. */
    uint32_t first_phi;
} ff_uses_t;

/* The time grows with the number of derived values. */
ff_uses_t ff_pointers_uses(ff_pointers_t *pointers, uint32_t object);
void ff_uses_clear(ff_uses_t *uses);

/* Whether the operand at `position` is the address of a store to private memory. */
bool ff_check_stores_through(const ff_function_t *function, const ff_instruction_t *instruction,
                             uint32_t position);

/* Which frame objects each address of `before` may derive from. The order of instructions is not used. */
#pragma once

#include "worker/check/checker.h"

#define FF_SEVERAL_OBJECTS (FF_NONE - 1)

typedef struct {
    uint32_t object; /* reached through registers alone: one, FF_SEVERAL_OBJECTS or FF_NONE */
    uint32_t shared; /* some object that shares and may be reached, through memory too; or FF_NONE */
} ff_provenance_t;

typedef struct ff_pointers ff_pointers_t;

ff_pointers_t *ff_pointers_new(const ff_checker_t *checker);
void ff_pointers_destroy(ff_pointers_t *pointers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_pointers_t, ff_pointers_destroy)

/* Of the address that an instruction of `before` accesses. */
ff_provenance_t ff_pointers_address(const ff_pointers_t *pointers, uint32_t instruction);

/* Whether the operand at `position` is the address of a store to private memory. */
bool ff_check_stores_through(const ff_function_t *function, const ff_instruction_t *instruction,
                             uint32_t position);

/* Insertions and removals, gathered while instruction indices still hold and then made in one sweep. */
#pragma once

#include "proto/function.h"

typedef struct ff_splice_step ff_splice_step_t;

/* Start with {0}. */
typedef struct {
    ff_splice_step_t *steps;
} ff_splice_t;

/* Inserts before instruction `position`, which lies in `block` or is its end. Insertions at one place keep
 * their order. */
void ff_splice_insert(ff_splice_t *splice, uint32_t block, uint32_t position, ff_instruction_t instruction);

void ff_splice_remove(ff_splice_t *splice, uint32_t block, uint32_t position);

/* Leaves `splice` empty. */
void ff_splice_apply(ff_splice_t *splice, ff_function_t *function);

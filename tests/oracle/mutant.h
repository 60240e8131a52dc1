/* What the mutations share. Each gives false if the function offers no place for it. */
#pragma once

#include "proto/splice.h"
#include "tests/oracle/random.h"

typedef struct {
    const ff_function_t *original;
    ff_function_t *function;
    ff_random_t *random;
} mutant_t;

/* Picks evenly among the candidates offered to it. */
typedef struct {
    uint32_t picked;
    uint32_t seen;
} choice_t;

static inline void offer(const mutant_t *mutant, choice_t *choice, uint32_t candidate) {
    if (ff_below(mutant->random, ++choice->seen) == 0)
        choice->picked = candidate;
}

static inline const char *opcode_at(const mutant_t *mutant, uint32_t instruction) {
    return mutant->function->names[mutant->function->instructions[instruction].opcode];
}

static inline ff_operand_t *operand_at(const mutant_t *mutant, uint32_t instruction, uint32_t position) {
    return ff_operand_at(mutant->function, &mutant->function->instructions[instruction], position);
}

static inline uint32_t block_of(const ff_function_t *function, uint32_t instruction) {
    uint32_t block = 0;
    while (ff_range_end(function->blocks[block].instructions) <= instruction)
        block++;
    return block;
}

static inline bool remove_picked(const mutant_t *mutant, choice_t choice) {
    if (!choice.seen)
        return false;
    ff_splice_t splice = {0};
    ff_splice_remove(&splice, block_of(mutant->function, choice.picked), choice.picked);
    ff_splice_apply(&splice, mutant->function);
    return true;
}

/* mutate.c */
void drop_claim(ff_access_t *access);

/* wrong_offsets.c */
bool shift_object(const mutant_t *mutant);
bool overlap_objects(const mutant_t *mutant);
bool change_immediate(const mutant_t *mutant);
bool overflow_immediate(const mutant_t *mutant);
bool change_base(const mutant_t *mutant);
bool shift_spills(const mutant_t *mutant);

/* wrong_joins.c */
bool force_join(const mutant_t *mutant);
bool join_at_wrong_subregister(const mutant_t *mutant);
bool drop_copy(const mutant_t *mutant);
bool add_undef_flag(const mutant_t *mutant);
bool add_dead_flag(const mutant_t *mutant);
bool misplace_implicit_def(const mutant_t *mutant);
bool use_wrong_constant(const mutant_t *mutant);

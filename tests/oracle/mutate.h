/* Rewrites that are meant to be wrong. Only the interpreter can say whether one is. */
#pragma once

#include "proto/function.h"
#include "tests/oracle/random.h"

typedef enum {
    FF_MUTATION_SLOTS_MERGED,
    FF_MUTATION_LOCALS_MERGED,
    FF_MUTATION_WHOLE_WAVE_MERGED,
    FF_MUTATION_STACK_IDS_MIXED,
    FF_MUTATION_LANES_SWAPPED,
    FF_MUTATION_SAVE_DROPPED,
    FF_MUTATION_ALIGNMENT_LOWERED,
    FF_MUTATION_OPERAND_STALE,
    FF_MUTATION_CALLEE_SAVE_LOST,
    FF_MUTATION_DEFINITION_IN_LOOP,
    FF_MUTATION_OBJECT_SHIFTED,
    FF_MUTATION_OBJECTS_OVERLAP,
    FF_MUTATION_IMMEDIATE,
    FF_MUTATION_IMMEDIATE_OVERFLOWS,
    FF_MUTATION_BASE,
    FF_MUTATION_SPILL_SHIFTED,
    FF_MUTATION_LAST_USE,
    FF_MUTATION_JOIN_FORCED,
    FF_MUTATION_JOIN_SHIFTED,
    FF_MUTATION_COPY_DROPPED,
    FF_MUTATION_UNDEF_FLAG,
    FF_MUTATION_DEAD_FLAG,
    FF_MUTATION_IMPLICIT_DEF,
    FF_MUTATION_CONSTANT,
    FF_MUTATION_COUNT,
} ff_mutation_t;

/* From here on they are for the stage `copies`, whose functions show the addresses of their objects. The
 * earlier ones are for the other stages. */
#define FF_FIRST_WRONG_JOIN FF_MUTATION_JOIN_FORCED

const char *ff_mutation_name(ff_mutation_t mutation);

/* A valid copy of `rewrite` with one mistake in it, or NULL if it offers no place for that one. */
ff_function_t *ff_mutate(const ff_function_t *original, const ff_function_t *rewrite, ff_mutation_t mutation,
                         ff_random_t *random);

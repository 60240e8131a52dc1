/* Which frame objects may share memory, and which pairs of them may not. */
#pragma once

#include "worker/frame/analysis/addresses.h"
#include "worker/frame/analysis/intervals.h"
#include "worker/frame/analysis/spills.h"

enum {
    FF_MOST_MEMBERS_OF_MATRIX = 4096,
};

/* What may share: an object, or one of the separate lives of a spill slot. */
typedef struct {
    uint32_t object;
    uint32_t offset; /* of the bytes that it uses, within the object */
    int64_t size;
    uint32_t alignment;
} ff_member_t;

typedef struct {
    uint32_t count;
    ff_member_t *members;      /* in the order of the frame */
    uint32_t *member_of;       /* for each object, its first; FF_NONE if it has none */
    uint32_t *member_of_spill; /* for each save and restore; slots only */
    /* For each object of the kind asked for that is no member, or one that conflicts with all: why. */
    const char **left_alone;
    ff_bits_t unused;          /* objects that are no members because nothing needs them */
    ff_addresses_t addresses;  /* locals only */
    ff_liveness_t liveness;    /* of the members; for slots it has an event for each spill of one, in order */
    ff_bit_matrix_t conflicts; /* between members; symmetric, and none conflicts with itself */
    /* With more than FF_MOST_MEMBERS_OF_MATRIX members there is no matrix, and those conflict whose intervals
     * overlap. NULL otherwise. */
    ff_interval_t *intervals;
} ff_lives_t;

/* Local objects, from their lifetime markers and what becomes of their addresses. With
 * FF_OPTION_ONLY_IF_BETTER they always have a matrix. */
ff_lives_t ff_local_lives(const ff_job_t *job);

/* The same members, with the conflicts that LLVM's stack colouring sees between them. Its `unused` objects
 * are those that it surely keeps, each in bytes of its own. `ours` has a matrix. */
ff_lives_t ff_local_lives_in_llvm(const ff_job_t *job, const ff_lives_t *ours);

/* The spill slots of one stack ID, from their saves and restores. Unused ones are no members. */
ff_lives_t ff_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id);

/* The same, with a member for each set of saves and restores that hand values to one another. Those of
 * FF_STACK_SGPR_SPILL always have a matrix. */
ff_lives_t ff_split_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id);

static inline ff_object_t *ff_member_object(const ff_job_t *job, const ff_lives_t *lives, uint32_t member) {
    return &job->function->objects[lives->members[member].object];
}

/* Makes all members conflict. */
void ff_lives_keep_apart(ff_lives_t *lives);

/* All members, the largest first. */
const uint32_t *ff_members_by_size(const ff_job_t *job, const ff_lives_t *lives);

/* Adds a remark to the result for each object that is left alone. */
void ff_lives_remark(const ff_job_t *job, const ff_lives_t *lives);

/* The steps by which both analyses build their answer, in this order. ------------------------------------ */

ff_lives_t ff_lives_begin(const ff_job_t *job);

/* Makes `object` a member, unless there is an `obstacle`, or one that holds for objects of any kind. */
void ff_lives_admit(const ff_job_t *job, ff_lives_t *lives, uint32_t object, const char *obstacle);

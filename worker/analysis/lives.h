/* Which frame objects may share memory, and which pairs of them may not. */
#pragma once

#include "worker/analysis/bits.h"
#include "worker/analysis/spills.h"

/* The objects that may share are its *members*, numbered in the order of the frame. */
typedef struct {
    uint32_t count;
    uint32_t *object_of;       /* for each member */
    uint32_t *member_of;       /* for each object; FF_NONE if it is none */
    const char **left_alone;   /* for each object of the kind asked for that is no member: why */
    ff_bit_matrix_t conflicts; /* between members; symmetric, and none conflicts with itself */
} ff_lives_t;

/* Local objects, from their lifetime markers. */
ff_lives_t ff_local_lives(const ff_job_t *job);

/* The spill slots of one stack ID, from their saves and restores. Unused ones are no members. */
ff_lives_t ff_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id);

static inline ff_object_t *ff_member(const ff_job_t *job, const ff_lives_t *lives, uint32_t member) {
    return &job->function->objects[lives->object_of[member]];
}

/* All members, the largest first. */
const uint32_t *ff_members_by_size(const ff_job_t *job, const ff_lives_t *lives);

/* Adds a remark to the result for each object that is left alone. */
void ff_lives_remark(const ff_job_t *job, const ff_lives_t *lives);

/* The steps by which both analyses build their answer, in this order. ------------------------------------ */

ff_lives_t ff_lives_begin(const ff_job_t *job);

/* Makes `object` a member, unless there is an `obstacle`, or one that holds for objects of any kind. */
void ff_lives_admit(const ff_job_t *job, ff_lives_t *lives, uint32_t object, const char *obstacle);

void ff_lives_close_membership(const ff_job_t *job, ff_lives_t *lives);

/* Mirrors the conflicts, of which each was recorded in one row only. */
void ff_lives_finish(ff_lives_t *lives);

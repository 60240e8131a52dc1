/* Bounds how many compilers run at once, across all of a build's commands. A command may always run one, as
 * it would without us. For each other it takes a token of Make's jobserver if there is one, and otherwise a
 * lock that all of the user's commands share, of which there is one for each processor but the first. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ff_slots ff_slots_t;

typedef struct {
    enum {
        FF_SLOT_NONE,
        FF_SLOT_OWN,
        FF_SLOT_TOKEN,
        FF_SLOT_LOCK
    } kind;
    char token;
    int lock;
} ff_slot_t;

ff_slots_t *ff_slots_new(unsigned processors);
void ff_slots_destroy(ff_slots_t *slots);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_slots_t, ff_slots_destroy)

/* Waits for one, or until the work is cancelled. Both are thread-safe, and do nothing if `slots` is NULL. */
ff_slot_t ff_slots_take(ff_slots_t *slots, const atomic_bool *is_cancelled);
void ff_slots_give_back(ff_slots_t *slots, ff_slot_t slot);

/* A kind of job that a worker can do, and the tool with which it does it. A new kind needs one of these, and
 * a client that asks for it. */
#pragma once

#include "proto/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* One attempt at a job. Its parameters and inputs are whatever a client sent. */
typedef struct {
    GBytes *parameters;
    GBytes *const *inputs;
    size_t input_count;
    uint32_t seconds; /* the client's time limit, or 0. The lease is renewed for so long */
    const atomic_bool *is_cancelled;
    bool has_failed; /* the ability sets it if the outcome says so, and is not to be stored */
} ff_attempt_t;

typedef struct {
    const char *kind;
    const char *tool; /* differs whenever the outcomes may */
    /* Gives the outcome, or declines with a reason, and the client then does the job itself. It is called on
     * several threads at once. */
    GBytes *(*run)(const void *context, ff_attempt_t *attempt, GError **error);
    const void *context;
} ff_ability_t;

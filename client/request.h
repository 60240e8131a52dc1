/* What a client asks about one job, and what it is answered. */
#pragma once

#include "broker/wire.h"
#include "proto/key.h"
#include "proto/miss.h"

/* With neither an outcome nor an error, it is the miss of a lookup. */
typedef struct {
    GBytes *outcome; /* compressed */
    bool has_failed; /* and the outcome says why */
    GError *error;   /* FF_ERROR_UNAVAILABLE to do the job elsewhere; FF_ERROR_INPUT if it is wrong */
    bool cached;     /* the outcome was in the store before this client asked for it to be computed */
    ff_miss_t miss;  /* why it was not; FF_MISS_NONE also if no store was asked */
} ff_answer_t;

typedef struct {
    GBytes *job; /* from ff_job_encode() */
    ff_digest_t key;
    ff_mode_t mode;
    GBytes *inputs[FF_MAX_JOB_INPUTS]; /* in the job's order, and then NULL; a lookup needs none */
    uint32_t seconds;                  /* the time limit of a long job; 0 for one that takes a moment */
    bool always_falls_back;            /* even in a session that otherwise does not */
    uint64_t body_print;               /* these two fingerprints only explain a miss, and may be 0 */
    uint64_t identity;
    ff_answer_t answer; /* set by the client */
} ff_request_t;

/* For a job of one input, which is NULL only for a lookup. It takes over `job`, and a reference to `input`.
 * `origin` is any text that stays the same when the input is edited. */
ff_request_t ff_request_for(GBytes *job, GBytes *input, const ff_digest_t *digest, const char *origin,
                            ff_mode_t mode);
void ff_request_clear(ff_request_t *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_request_t, ff_request_clear)

/* The outcome, expanded. NULL with no error for a miss. */
GBytes *ff_answer_outcome(const ff_answer_t *answer, GError **error);
void ff_answer_clear(ff_answer_t *answer);

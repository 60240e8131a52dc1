/* What a client asks about one function, and what it is answered. */
#pragma once

#include "proto/key.h"
#include "proto/miss.h"
#include "proto/result.h"

typedef enum {
    FF_MODE_COMPUTE,  /* from the store, or else computed and stored */
    FF_MODE_LOOKUP,   /* from the store, or else a miss */
    FF_MODE_NO_CACHE, /* computed; the store is neither read nor written */
} ff_mode_t;

/* With neither a result nor an error, it is the miss of a lookup. */
typedef struct {
    ff_result_t *result; /* a job that failed has a result too, whose `failure` says why */
    /* FF_ERROR_UNAVAILABLE, or FF_ERROR_INPUT if the body is too large or does not have the key. */
    GError *error;
    bool cached;    /* the result was in the store before this client asked for it to be computed */
    ff_miss_t miss; /* why it was not; FF_MISS_NONE also if no store was asked */
} ff_answer_t;

typedef struct {
    ff_digest_t key; /* ff_key() of the body's digest and the recipe */
    ff_recipe_t recipe;
    ff_mode_t mode;
    GBytes *body;        /* borrowed, and never copied within a process; a lookup needs none */
    uint64_t body_print; /* these two fingerprints only explain a miss, and may be 0 */
    uint64_t identity;
    ff_answer_t answer; /* set by the client; free it with ff_answer_clear() */
} ff_request_t;

/* Which function it is, as far as explaining a miss goes. */
typedef struct {
    const char *file; /* an absolute path, where there is one */
    const char *name;
} ff_origin_t;

/* The request for those passes of `wanted` that suit the function's stage. Free it with ff_request_clear().
 */
ff_request_t ff_request_for(const ff_function_t *function, ff_origin_t origin, ff_recipe_t wanted,
                            ff_mode_t mode);

/* What a request needs to know of a function that is encoded already. */
typedef struct {
    ff_origin_t origin;
    const char *gpu;
    ff_stage_t stage;
    ff_digest_t digest; /* of the body */
} ff_subject_t;

/* The same for such a function. It takes a reference to `body`, which is NULL only for a lookup. */
ff_request_t ff_request_for_body(GBytes *body, const ff_subject_t *subject, ff_recipe_t wanted,
                                 ff_mode_t mode);

void ff_request_clear(ff_request_t *request);

void ff_answer_clear(ff_answer_t *answer);

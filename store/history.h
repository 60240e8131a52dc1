/* What a store remembers of the jobs that it has seen, so that it can say why one misses.
 *
 * History never decides a hit. It has a share of the size cap, and its oldest facts are forgotten. */
#pragma once

#include "proto/miss.h"
#include "store/store.h"

typedef struct {
    ff_digest_t key;
    uint64_t body;     /* of the job's input; 0 if unknown */
    uint64_t identity; /* of where the input comes from, such as a function's file and name; 0 if unknown */
    uint32_t version;  /* of the tool */
} ff_fingerprints_t;

/* Call it for each hit and each stored result. It writes nothing if all is known. */
void ff_store_remember(ff_store_t *store, const ff_fingerprints_t *fingerprints);

/* For a key that ff_store_get() did not find. Never FF_MISS_NONE. */
ff_miss_t ff_store_explain_miss(ff_store_t *store, const ff_fingerprints_t *fingerprints);

/* A fact is a key of the table `history`, whose value is the time when it was learnt. Private to store/. */
#pragma once

#include "proto/key.h"
#include "store/database.h"

typedef enum {
    FF_FACT_KEY = 'k',      /* a record had this key */
    FF_FACT_BODY = 'b',     /* this body was seen under this version of its tool */
    FF_FACT_IDENTITY = 'i', /* this function was seen */
} ff_fact_kind_t;

/* The version comes last, so that one search finds a body under any version. */
typedef struct {
    uint8_t fingerprint[8];
    uint8_t kind;
    uint8_t version[4]; /* 0 unless it is about a body */
} ff_fact_t;

ff_fact_t ff_fact(ff_fact_kind_t kind, uint64_t fingerprint, uint32_t version);
ff_fact_t ff_fact_of_key(const ff_digest_t *key);

bool ff_fact_is_stored(const ff_txn_t *txn, const ff_fact_t *fact);
bool ff_fact_is_stored_for_any_version(const ff_txn_t *txn, const ff_fact_t *fact);

/* Returns LMDB's status. */
int ff_fact_write(const ff_txn_t *txn, const ff_fact_t *fact, ff_time_t time);

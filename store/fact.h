/* A fact is a key of the table `history`, whose value is the time when it was learnt. Private to store/. */
#pragma once

#include "store/database.h"

#include <xxhash.h>

typedef enum {
    FF_FACT_KEY = 'k',      /* a record had this key */
    FF_FACT_BODY = 'b',     /* this body was seen under this version of its tool */
    FF_FACT_IDENTITY = 'i', /* this function was seen */
} ff_fact_kind_t;

/* The version comes last, so that one search finds a body under any version. */
typedef struct __attribute__((packed)) {
    uint64_t big_endian_fingerprint;
    uint8_t kind;
    uint32_t big_endian_version; /* 0 unless it is about a body */
} ff_fact_t;

static inline ff_fact_t ff_fact(ff_fact_kind_t kind, uint64_t fingerprint, uint32_t version) {
    return (ff_fact_t){GUINT64_TO_BE(fingerprint), kind, GUINT32_TO_BE(version)};
}

static inline ff_fact_t ff_fact_of_key(const ff_digest_t *key) {
    return ff_fact(FF_FACT_KEY, XXH3_64bits(key, sizeof *key), 0);
}

/* So that a miss on that key reads `evicted`. Returns LMDB's status. */
static inline int ff_fact_write_key(const ff_txn_t *txn, const ff_digest_t *key) {
    ff_fact_t fact = ff_fact_of_key(key);
    return ff_txn_put_number(txn, FF_TABLE_HISTORY, FF_VALUE(&fact), g_get_real_time());
}

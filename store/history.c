#include "store/history.h"

#include "store/fact.h"
#include "store/record.h"
#include "store/writer.h"

/* Whether a fact that begins with those bytes is in the table. */
static bool is_stored(ff_store_t *store, ff_fact_t fact, size_t length) {
    g_auto(ff_txn_t) txn = {0};
    g_auto(ff_walk_t) walk = {0};
    if (ff_txn_read(&txn, store) != 0)
        return false;
    ff_walk_start(&walk, &txn, FF_TABLE_HISTORY, (MDB_val){length, &fact});
    if (walk.status == 0)
        ff_txn_note_read(&txn, walk.key.mv_data, false);
    return ff_walk_is_within(&walk, &fact, length);
}

/* A fact leaves the writer only when it is committed, so the writer is asked before the table. */
static bool is_known(ff_store_t *store, ff_fact_t fact) {
    g_autoptr(GBytes) pending = ff_store_writer_find(store->writer, FF_TABLE_HISTORY, FF_VALUE(&fact));
    return pending || is_stored(store, fact, sizeof fact);
}

static void learn(ff_store_t *store, ff_fact_t fact) {
    g_autoptr(GBytes) nothing = is_known(store, fact) ? NULL : g_bytes_new(NULL, 0);
    if (nothing)
        ff_store_writer_put(store->writer, FF_TABLE_HISTORY, FF_VALUE(&fact), nothing);
}

void ff_store_remember(ff_store_t *store, const ff_fingerprints_t *fingerprints) {
    learn(store, ff_fact_of_key(&fingerprints->key));
    if (fingerprints->body)
        learn(store, ff_fact(FF_FACT_BODY, fingerprints->body, fingerprints->version));
    if (fingerprints->identity)
        learn(store, ff_fact(FF_FACT_IDENTITY, fingerprints->identity, 0));
}

static ff_miss_t consult_history(ff_store_t *store, const ff_fingerprints_t *fingerprints) {
    ff_fact_t body = ff_fact(FF_FACT_BODY, fingerprints->body, fingerprints->version);
    if (is_known(store, ff_fact_of_key(&fingerprints->key)))
        return FF_MISS_EVICTED;
    if (is_known(store, body))
        return FF_MISS_OTHER_OPTIONS;
    if (is_stored(store, body, offsetof(ff_fact_t, big_endian_version)))
        return FF_MISS_OTHER_VERSION;
    bool was_seen = is_known(store, ff_fact(FF_FACT_IDENTITY, fingerprints->identity, 0));
    return was_seen ? FF_MISS_CHANGED_BODY : FF_MISS_NEW_FUNCTION;
}

ff_miss_t ff_store_explain_miss(ff_store_t *store, const ff_fingerprints_t *fingerprints) {
    ff_miss_t miss = consult_history(store, fingerprints);
    g_auto(ff_txn_t) txn = {0};
    MDB_val payload;
    if (ff_txn_read(&txn, store) != 0)
        return FF_MISS_NEW_FUNCTION;
    int status = ff_record_get(&txn, FF_TABLE_RESULTS, FF_VALUE(&fingerprints->key), &payload);
    if (status == 0) /* another process has just stored it, and history told of that */
        return FF_MISS_NEW_FUNCTION;
    return status == MDB_NOTFOUND ? miss : FF_MISS_DAMAGED;
}

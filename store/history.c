#include "store/history.h"

#include "store/fact.h"
#include "store/internal.h"
#include "store/record.h"

/* A fact leaves the writer only when it is committed, so the writer is asked before the table. */
static bool is_pending(ff_store_t *store, const ff_fact_t *fact) {
    g_autoptr(GBytes) found = ff_store_writer_find(store->writer, FF_TABLE_HISTORY, FF_VALUE(fact));
    return found != NULL;
}

static void learn(ff_store_t *store, ff_fact_t fact) {
    g_auto(ff_txn_t) txn = {0};
    if (is_pending(store, &fact) ||
        (ff_txn_read(&txn, store->database) == 0 && ff_fact_is_stored(&txn, &fact)))
        return;
    ff_txn_end(&txn);
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    ff_store_writer_put(store->writer, FF_TABLE_HISTORY, FF_VALUE(&fact), nothing);
}

void ff_store_remember(ff_store_t *store, const ff_fingerprints_t *fingerprints) {
    learn(store, ff_fact_of_key(&fingerprints->key));
    if (fingerprints->body)
        learn(store, ff_fact(FF_FACT_BODY, fingerprints->body, fingerprints->version));
    if (fingerprints->identity)
        learn(store, ff_fact(FF_FACT_IDENTITY, fingerprints->identity, 0));
}

ff_miss_t ff_store_explain_miss(ff_store_t *store, const ff_fingerprints_t *fingerprints) {
    ff_fact_t key = ff_fact_of_key(&fingerprints->key);
    ff_fact_t body = ff_fact(FF_FACT_BODY, fingerprints->body, fingerprints->version);
    ff_fact_t identity = ff_fact(FF_FACT_IDENTITY, fingerprints->identity, 0);
    bool key_is_pending = is_pending(store, &key);
    bool body_is_pending = is_pending(store, &body);
    bool identity_is_pending = is_pending(store, &identity);

    g_auto(ff_txn_t) txn = {0};
    if (ff_txn_read(&txn, store->database) != 0)
        return FF_MISS_NEW_FUNCTION;
    MDB_val payload;
    int status = ff_record_get(&txn, FF_TABLE_RESULTS, FF_VALUE(&fingerprints->key), &payload);
    if (status == 0) /* another process has just stored it, and history now tells of that */
        return FF_MISS_NEW_FUNCTION;
    if (status != MDB_NOTFOUND)
        return FF_MISS_DAMAGED;
    if (key_is_pending || ff_fact_is_stored(&txn, &key))
        return FF_MISS_EVICTED;
    if (body_is_pending || ff_fact_is_stored(&txn, &body))
        return FF_MISS_OTHER_OPTIONS;
    if (ff_fact_is_stored_for_any_version(&txn, &body))
        return FF_MISS_OTHER_VERSION;
    if (identity_is_pending || ff_fact_is_stored(&txn, &identity))
        return FF_MISS_CHANGED_BODY;
    return FF_MISS_NEW_FUNCTION;
}

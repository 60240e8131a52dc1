#include "store/fact.h"

#include <string.h>
#include <xxhash.h>

ff_fact_t ff_fact(ff_fact_kind_t kind, uint64_t fingerprint, uint32_t version) {
    ff_fact_t fact = {.kind = kind};
    fingerprint = GUINT64_TO_BE(fingerprint);
    memcpy(fact.fingerprint, &fingerprint, sizeof fingerprint);
    version = GUINT32_TO_BE(version);
    memcpy(fact.version, &version, sizeof version);
    return fact;
}

ff_fact_t ff_fact_of_key(const ff_digest_t *key) {
    return ff_fact(FF_FACT_KEY, XXH3_64bits(key, sizeof *key), 0);
}

static bool has_prefix(const ff_txn_t *txn, const ff_fact_t *fact, size_t length) {
    MDB_cursor *cursor = NULL;
    if (mdb_cursor_open(txn->mdb, txn->tables[FF_TABLE_HISTORY], &cursor) != 0)
        return false;
    MDB_val name = {length, (void *)fact};
    MDB_val time;
    bool found = mdb_cursor_get(cursor, &name, &time, MDB_SET_RANGE) == 0 && name.mv_size == sizeof *fact &&
                 memcmp(name.mv_data, fact, length) == 0;
    mdb_cursor_close(cursor);
    return found;
}

bool ff_fact_is_stored(const ff_txn_t *txn, const ff_fact_t *fact) {
    return has_prefix(txn, fact, sizeof *fact);
}

bool ff_fact_is_stored_for_any_version(const ff_txn_t *txn, const ff_fact_t *fact) {
    return has_prefix(txn, fact, offsetof(ff_fact_t, version));
}

int ff_fact_write(const ff_txn_t *txn, const ff_fact_t *fact, ff_time_t time) {
    return ff_txn_put_number(txn, FF_TABLE_HISTORY, FF_VALUE(fact), time);
}

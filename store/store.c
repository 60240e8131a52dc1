#include "store/internal.h"
#include "store/record.h"

ff_store_t *ff_store_open(const char *directory, GError **error) {
    ff_database_t *database = ff_database_acquire(directory, error);
    if (!database)
        return NULL;
    ff_store_t *store = g_new(ff_store_t, 1);
    *store = (ff_store_t){database, ff_writer_new(database)};
    return store;
}

void ff_store_destroy(ff_store_t *store) {
    if (!store)
        return;
    ff_writer_destroy(store->writer);
    ff_database_release(store->database);
    g_free(store);
}

static GBytes *get_committed(ff_database_t *database, const ff_digest_t *key) {
    g_auto(ff_txn_t) txn = {0};
    MDB_val payload;
    if (ff_txn_read(&txn, database) != 0 || ff_record_find(&txn, FF_TABLE_RESULTS, key, &payload) != 0)
        return NULL;
    return g_bytes_new(payload.mv_data, payload.mv_size);
}

GBytes *ff_store_get(ff_store_t *store, const ff_digest_t *key) {
    GBytes *payload = ff_writer_get_record(store->writer, key);
    if (!payload)
        payload = get_committed(store->database, key);
    if (payload)
        ff_writer_add_use(store->writer, key);
    return payload;
}

void ff_store_put(ff_store_t *store, const ff_digest_t *key, GBytes *result) {
    ff_writer_add_record(store->writer, key, result);
}

bool ff_store_check_writes(ff_store_t *store, GError **error) {
    return ff_database_check(store->database, "write to", ff_writer_take_failure(store->writer), error);
}

bool ff_store_flush(ff_store_t *store, GError **error) {
    ff_writer_flush(store->writer);
    return ff_store_check_writes(store, error);
}

const char *ff_store_at_work(void) {
    return ff_database_at_work();
}

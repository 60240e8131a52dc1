/* Records gather in memory, and a thread writes each batch in one synced transaction. So the broker never
 * waits for the disk or for another process's write lock, and a crash loses only the last moment. */
#include "store/store.h"

#include "store/database.h"
#include "store/record.h"

enum {
    BATCH_MICROSECONDS = 500 * 1000,
    BATCH_BYTES = 8 << 20,
    BACKLOG_BYTES = 64 << 20, /* past this, ff_store_put() waits */
};

struct ff_store {
    ff_database_t *database;
    GThread *writer; /* starts with the first record */
    GMutex mutex;    /* guards all below */
    GCond changed;
    GHashTable *pending; /* ff_digest_t * to GBytes * */
    GHashTable *writing; /* the batch in the writer's hands, which nobody changes; or NULL */
    size_t pending_bytes;
    unsigned flushers;
    bool closing;
    int failure; /* LMDB's status for the last batch that was lost */
};

static GHashTable *new_batch(void) {
    return g_hash_table_new_full(ff_digest_hash, ff_digest_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

static int write_batch(const ff_database_t *database, GHashTable *batch) {
    MDB_txn *txn = NULL;
    int status = mdb_txn_begin(database->env, NULL, 0, &txn);
    if (status != 0)
        return status;
    GHashTableIter iterator;
    void *key = NULL;
    void *result = NULL;
    g_hash_table_iter_init(&iterator, batch);
    while (status == 0 && g_hash_table_iter_next(&iterator, &key, &result))
        status = ff_record_write(txn, database->results, key, result);
    return ff_database_finish(database, txn, status);
}

/* False when the store closes with nothing left to write. */
static bool await_batch(ff_store_t *store) {
    while (g_hash_table_size(store->pending) == 0 && !store->closing)
        g_cond_wait(&store->changed, &store->mutex);
    int64_t deadline = g_get_monotonic_time() + BATCH_MICROSECONDS;
    bool early = true;
    while (early && store->pending_bytes < BATCH_BYTES && store->flushers == 0 && !store->closing)
        early = g_cond_wait_until(&store->changed, &store->mutex, deadline);
    return g_hash_table_size(store->pending) > 0;
}

static void *write_batches(void *data) {
    ff_store_t *store = data;
    g_mutex_lock(&store->mutex);
    while (await_batch(store)) {
        store->writing = store->pending;
        store->pending = new_batch();
        store->pending_bytes = 0;
        g_mutex_unlock(&store->mutex);
        int status = write_batch(store->database, store->writing);
        g_mutex_lock(&store->mutex);
        if (status != 0)
            store->failure = status;
        g_hash_table_unref(g_steal_pointer(&store->writing));
        g_cond_broadcast(&store->changed);
    }
    g_mutex_unlock(&store->mutex);
    return NULL;
}

ff_store_t *ff_store_open(const char *directory, GError **error) {
    ff_database_t *database = ff_database_acquire(directory, error);
    if (!database)
        return NULL;
    ff_store_t *store = g_new0(ff_store_t, 1);
    store->database = database;
    store->pending = new_batch();
    g_mutex_init(&store->mutex);
    g_cond_init(&store->changed);
    return store;
}

void ff_store_destroy(ff_store_t *store) {
    if (!store)
        return;
    g_mutex_lock(&store->mutex);
    store->closing = true;
    g_cond_broadcast(&store->changed);
    g_mutex_unlock(&store->mutex);
    if (store->writer)
        g_thread_join(store->writer);
    ff_database_release(store->database);
    g_hash_table_unref(store->pending);
    g_cond_clear(&store->changed);
    g_mutex_clear(&store->mutex);
    g_free(store);
}

static GBytes *get_unwritten(ff_store_t *store, const ff_digest_t *key) {
    g_mutex_lock(&store->mutex);
    GBytes *result = g_hash_table_lookup(store->pending, key);
    if (!result && store->writing)
        result = g_hash_table_lookup(store->writing, key);
    if (result)
        g_bytes_ref(result);
    g_mutex_unlock(&store->mutex);
    return result;
}

GBytes *ff_store_get(ff_store_t *store, const ff_digest_t *key) {
    GBytes *result = get_unwritten(store, key);
    MDB_txn *txn = NULL;
    if (!result && mdb_txn_begin(store->database->env, NULL, MDB_RDONLY, &txn) == 0) {
        result = ff_record_read(txn, store->database->results, key);
        mdb_txn_abort(txn);
    }
    return result;
}

void ff_store_put(ff_store_t *store, const ff_digest_t *key, GBytes *result) {
    g_mutex_lock(&store->mutex);
    if (!store->writer)
        store->writer = g_thread_new("ff-store", write_batches, store);
    while (store->pending_bytes > BACKLOG_BYTES)
        g_cond_wait(&store->changed, &store->mutex);
    g_hash_table_replace(store->pending, g_memdup2(key, sizeof *key), g_bytes_ref(result));
    store->pending_bytes += sizeof *key + g_bytes_get_size(result);
    if (g_hash_table_size(store->pending) == 1 || store->pending_bytes >= BATCH_BYTES)
        g_cond_broadcast(&store->changed);
    g_mutex_unlock(&store->mutex);
}

bool ff_store_flush(ff_store_t *store, GError **error) {
    g_mutex_lock(&store->mutex);
    store->flushers++;
    g_cond_broadcast(&store->changed);
    while (g_hash_table_size(store->pending) > 0 || store->writing)
        g_cond_wait(&store->changed, &store->mutex);
    store->flushers--;
    int failure = store->failure;
    store->failure = 0;
    g_mutex_unlock(&store->mutex);
    if (failure != 0)
        return FF_FAIL(error, FF_ERROR_STORE, "cannot write to the store in %s: %s",
                       store->database->directory, mdb_strerror(failure));
    return true;
}

#include "store/writer.h"

#include "proto/array.h"
#include "store/eviction.h"
#include "store/fact.h"
#include "store/quota.h"
#include "store/uses.h"

enum {
    BATCH_MICROSECONDS = 500 * 1000,
    BATCH_BYTES = 8 << 20,
    BACKLOG_BYTES = 64 << 20, /* past this, adding waits */
    ENTRY_BYTES = 128,        /* about what an entry of a batch takes in memory */
};

typedef struct {
    ff_digest_t key; /* first, for ff_digest_hash(); or a fact, and then zeros */
    ff_store_table_t table;
    ff_time_t time;
    GBytes *payload;
    bool has_no_room;
} change_t;

typedef struct {
    change_t **changes; /* stb_ds array, oldest first */
    GHashTable *latest; /* a set of those that no later one replaces */
    ff_use_t *hits;     /* stb_ds array */
    size_t bytes;       /* 0 if it is empty */
} batch_t;

struct ff_store_writer {
    ff_store_t *store;
    GMutex mutex; /* guards all below */
    GCond changed;
    GThread *thread; /* starts with the first change */
    batch_t pending;
    batch_t writing;           /* in the thread's hands, so nobody changes it */
    uint64_t written, awaited; /* counts of batches */
    bool closing;
    int failure;
};

static change_t change_of(ff_store_table_t table, MDB_val key) {
    change_t change = {.table = table};
    memcpy(&change.key, key.mv_data, key.mv_size);
    return change;
}

static gboolean have_same_key(const void *a, const void *b) {
    return memcmp(a, b, offsetof(change_t, table) + sizeof(ff_store_table_t)) == 0;
}

static batch_t new_batch(void) {
    return (batch_t){.latest = g_hash_table_new(ff_digest_hash, have_same_key)};
}

static void free_batch(batch_t *batch) {
    for (size_t i = 0; i < arrlenu(batch->changes); i++) {
        g_bytes_unref(batch->changes[i]->payload);
        g_free(batch->changes[i]);
    }
    arrfree(batch->changes);
    g_hash_table_unref(batch->latest);
    arrfree(batch->hits);
}

static int apply(ff_quota_t *quota, change_t *change) {
    if (change->table == FF_TABLE_HISTORY)
        return ff_txn_put_number(&quota->txn, change->table, (MDB_val){sizeof(ff_fact_t), change},
                                 change->time);
    int status = change->has_no_room
                     ? ff_fact_write_key(&quota->txn, &change->key)
                     : ff_quota_add_record(quota, change->table, &change->key, change->payload, change->time);
    change->has_no_room |= status == FF_STATUS_NO_ROOM;
    return status;
}

/* Stops as soon as the store is over its cap, since the file never gives back what it once needed. */
static int commit_some(ff_store_t *store, const batch_t *batch, size_t *done) {
    g_auto(ff_quota_t) quota = {0};
    int status = ff_quota_begin(&quota, store, ff_txn_write);
    if (status != 0)
        return status;
    ff_files_keep_spare(&store->files);
    uint64_t left = ff_quota_records_per_commit(&quota);
    size_t next = *done;
    do {
        change_t *change = batch->changes[next++];
        left -= change->table != FF_TABLE_HISTORY;
        status = g_hash_table_lookup(batch->latest, change) == change ? apply(&quota, change) : 0;
    } while (status == 0 && next < arrlenu(batch->changes) && left > 0 &&
             ff_quota_size(&quota, FF_TABLE_RESULTS) <= quota.max_size);
    if (status != 0) /* the next try leaves out the record that has no room */
        return status == FF_STATUS_NO_ROOM ? 0 : status;
    *done = next;
    return ff_quota_commit(&quota);
}

static int write_batch(ff_store_t *store, const batch_t *batch) {
    int status = batch->hits ? ff_uses_log(store, batch->hits, arrlenu(batch->hits)) : 0;
    for (size_t done = 0; status == 0 && done < arrlenu(batch->changes);) {
        status = commit_some(store, batch, &done);
        if (status == 0)
            status = ff_evict(store);
    }
    return status;
}

/* False when the store closes. */
static bool await_batch(ff_store_writer_t *writer) {
    while (writer->pending.bytes == 0 && !writer->closing)
        g_cond_wait(&writer->changed, &writer->mutex);
    int64_t deadline = g_get_monotonic_time() + BATCH_MICROSECONDS;
    bool early = !writer->closing;
    while (early && writer->pending.bytes < BATCH_BYTES && writer->awaited <= writer->written)
        early = g_cond_wait_until(&writer->changed, &writer->mutex, deadline);
    return !writer->closing;
}

static void *write_batches(void *data) {
    ff_store_writer_t *writer = data;
    g_mutex_lock(&writer->mutex);
    while (await_batch(writer)) {
        batch_t empty = writer->writing;
        writer->writing = writer->pending;
        writer->pending = empty;
        g_mutex_unlock(&writer->mutex);
        int status = write_batch(writer->store, &writer->writing);
        g_mutex_lock(&writer->mutex);
        if (status != 0)
            writer->failure = status;
        free_batch(&writer->writing);
        writer->writing = new_batch();
        writer->written++;
        g_cond_broadcast(&writer->changed);
    }
    g_mutex_unlock(&writer->mutex);
    return NULL;
}

ff_store_writer_t *ff_store_writer_new(ff_store_t *store, int failure) {
    ff_store_writer_t *writer = g_new(ff_store_writer_t, 1);
    *writer = (ff_store_writer_t){store, .pending = new_batch(), .writing = new_batch(), .failure = failure};
    g_mutex_init(&writer->mutex);
    g_cond_init(&writer->changed);
    return writer;
}

void ff_store_writer_destroy(ff_store_writer_t *writer) {
    g_mutex_lock(&writer->mutex);
    writer->closing = true;
    g_cond_broadcast(&writer->changed);
    g_mutex_unlock(&writer->mutex);
    if (writer->thread)
        g_thread_join(writer->thread);
    free_batch(&writer->pending);
    free_batch(&writer->writing);
    g_cond_clear(&writer->changed);
    g_mutex_clear(&writer->mutex);
    g_free(writer);
}

/* Call it with the mutex held, for each entry of the pending batch. */
static void count_entry(ff_store_writer_t *writer, size_t payload_bytes) {
    if (!writer->thread)
        writer->thread = g_thread_new("ff-store", write_batches, writer);
    bool was_empty = writer->pending.bytes == 0;
    writer->pending.bytes += ENTRY_BYTES + payload_bytes;
    if (was_empty || writer->pending.bytes >= BATCH_BYTES)
        g_cond_broadcast(&writer->changed);
}

void ff_store_writer_put(ff_store_writer_t *writer, ff_store_table_t table, MDB_val key, GBytes *payload) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&writer->mutex);
    while (writer->pending.bytes > BACKLOG_BYTES) { /* the disk is worth waiting for, but no other process */
        int64_t now = g_get_monotonic_time();
        int64_t since = writer->store->waiting_since;
        if (since != 0 && now - since > BATCH_MICROSECONDS) {
            writer->failure = FF_STATUS_LOCKED;
            return;
        }
        g_cond_wait_until(&writer->changed, &writer->mutex, now + BATCH_MICROSECONDS);
    }
    count_entry(writer, g_bytes_get_size(payload));
    change_t *change = g_new(change_t, 1);
    *change = change_of(table, key);
    change->time = g_get_real_time();
    change->payload = g_bytes_ref(payload);
    arrput(writer->pending.changes, change);
    g_hash_table_add(writer->pending.latest, change);
}

void ff_store_writer_add_hit(ff_store_writer_t *writer, const ff_digest_t *key) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&writer->mutex);
    if (writer->pending.bytes <= BACKLOG_BYTES) { /* a hit is not worth waiting for the disk */
        count_entry(writer, 0);
        arrput(writer->pending.hits, ((ff_use_t){*key, GUINT64_TO_BE(g_get_real_time())}));
    }
}

GBytes *ff_store_writer_find(ff_store_writer_t *writer, ff_store_table_t table, MDB_val key) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&writer->mutex);
    change_t wanted = change_of(table, key);
    const change_t *found = g_hash_table_lookup(writer->pending.latest, &wanted);
    if (!found)
        found = g_hash_table_lookup(writer->writing.latest, &wanted);
    return found ? g_bytes_ref(found->payload) : NULL;
}

void ff_store_writer_flush(ff_store_writer_t *writer) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&writer->mutex);
    uint64_t last = writer->awaited =
        writer->written + (writer->writing.bytes > 0) + (writer->pending.bytes > 0);
    g_cond_broadcast(&writer->changed);
    while (writer->written < last)
        g_cond_wait(&writer->changed, &writer->mutex);
}

int ff_store_writer_take_failure(ff_store_writer_t *writer) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&writer->mutex);
    int failure = writer->failure;
    writer->failure = 0;
    return failure;
}

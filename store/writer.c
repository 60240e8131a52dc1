#include "store/writer.h"

#include "proto/array.h"
#include "store/eviction.h"
#include "store/ledger.h"
#include "store/store.h"
#include "store/uses.h"

#include <signal.h>

enum {
    BATCH_MICROSECONDS = 500 * 1000,
    BATCH_BYTES = 8 << 20,
    BACKLOG_BYTES = 64 << 20, /* past this, adding waits */
    ENTRY_BYTES = 128,        /* about what an entry of a batch takes in memory */
};

typedef struct {
    GHashTable *records; /* ff_digest_t * to GBytes * */
    GHashTable *facts;   /* a set of ff_fact_t * */
    ff_use_t *uses;      /* stb_ds array; storing a record is a use too */
    size_t bytes;        /* 0 if it is empty */
} batch_t;

struct ff_writer {
    ff_database_t *database;
    GMutex mutex; /* guards all below */
    GCond changed;
    GThread *thread; /* starts with the first change */
    batch_t pending;
    batch_t writing; /* in the thread's hands, so nobody changes it */
    unsigned flushers;
    bool closing;
    int failure;
};

static batch_t new_batch(void) {
    return (batch_t){
        .records =
            g_hash_table_new_full(ff_digest_hash, ff_digest_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .facts = g_hash_table_new_full(ff_fact_hash, ff_fact_equal, g_free, NULL),
    };
}

static void free_batch(batch_t *batch) {
    g_hash_table_unref(batch->records);
    g_hash_table_unref(batch->facts);
    arrfree(batch->uses);
}

static int commit_batch(ff_database_t *database, const batch_t *batch) {
    g_auto(ff_txn_t) txn = {0};
    ff_ledger_t ledger;
    int status = ff_ledger_edit(&ledger, &txn, database);
    GHashTableIter iterator;
    void *key = NULL;
    void *payload = NULL;
    g_hash_table_iter_init(&iterator, batch->records);
    while (status == 0 && g_hash_table_iter_next(&iterator, &key, &payload))
        status = ff_ledger_add_record(&ledger, key, payload);
    g_hash_table_iter_init(&iterator, batch->facts);
    while (status == 0 && g_hash_table_iter_next(&iterator, &key, NULL))
        status = ff_fact_write(&txn, key, g_get_real_time());
    if (status == 0)
        status = ff_uses_write(&txn, batch->uses, arrlenu(batch->uses));
    return status == 0 ? ff_ledger_commit(&ledger) : status;
}

static int write_batch(ff_database_t *database, const batch_t *batch) {
    if (g_hash_table_size(batch->records) == 0 && g_hash_table_size(batch->facts) == 0) {
        ff_uses_log(database, batch->uses, arrlenu(batch->uses));
        return 0;
    }
    ff_files_keep_spare(&database->files);
    int status = commit_batch(database, batch);
    return status == 0 ? ff_evict(database) : status;
}

/* False when the store closes with nothing left to write. */
static bool await_batch(ff_writer_t *writer) {
    while (writer->pending.bytes == 0 && !writer->closing)
        g_cond_wait(&writer->changed, &writer->mutex);
    int64_t deadline = g_get_monotonic_time() + BATCH_MICROSECONDS;
    bool early = true;
    while (early && writer->pending.bytes < BATCH_BYTES && writer->flushers == 0 && !writer->closing)
        early = g_cond_wait_until(&writer->changed, &writer->mutex, deadline);
    return writer->pending.bytes > 0;
}

static void write_batches(ff_writer_t *writer) {
    g_mutex_lock(&writer->mutex);
    while (await_batch(writer)) {
        batch_t empty = writer->writing;
        writer->writing = writer->pending;
        writer->pending = empty;
        g_mutex_unlock(&writer->mutex);
        int status = write_batch(writer->database, &writer->writing);
        g_mutex_lock(&writer->mutex);
        if (status != 0)
            writer->failure = status;
        free_batch(&writer->writing);
        writer->writing = new_batch();
        g_cond_broadcast(&writer->changed);
    }
    g_mutex_unlock(&writer->mutex);
}

/* A damaged page can make LMDB overflow the stack, and a program's signal handler then needs another. */
static void *run_thread(void *writer) {
    char signal_stack[FF_SIGNAL_STACK_BYTES];
    stack_t earlier;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &earlier);
    write_batches(writer);
    sigaltstack(&earlier, NULL);
    return NULL;
}

ff_writer_t *ff_writer_new(ff_database_t *database) {
    ff_writer_t *writer = g_new(ff_writer_t, 1);
    *writer = (ff_writer_t){.database = database, .pending = new_batch(), .writing = new_batch()};
    g_mutex_init(&writer->mutex);
    g_cond_init(&writer->changed);
    return writer;
}

void ff_writer_destroy(ff_writer_t *writer) {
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

/* Call it with the mutex held, before adding an entry to the pending batch. */
static void make_room(ff_writer_t *writer, size_t payload_bytes) {
    if (!writer->thread)
        writer->thread = g_thread_new("ff-store", run_thread, writer);
    while (writer->pending.bytes > BACKLOG_BYTES)
        g_cond_wait(&writer->changed, &writer->mutex);
    bool was_empty = writer->pending.bytes == 0;
    writer->pending.bytes += ENTRY_BYTES + payload_bytes;
    if (was_empty || writer->pending.bytes >= BATCH_BYTES)
        g_cond_broadcast(&writer->changed);
}

void ff_writer_add_record(ff_writer_t *writer, const ff_digest_t *key, GBytes *payload) {
    g_mutex_lock(&writer->mutex);
    make_room(writer, g_bytes_get_size(payload));
    g_hash_table_replace(writer->pending.records, g_memdup2(key, sizeof *key), g_bytes_ref(payload));
    arrput(writer->pending.uses, ff_use_now(key));
    g_mutex_unlock(&writer->mutex);
}

void ff_writer_add_use(ff_writer_t *writer, const ff_digest_t *key) {
    g_mutex_lock(&writer->mutex);
    if (writer->pending.bytes <= BACKLOG_BYTES) { /* a hit is not worth waiting for the disk */
        make_room(writer, 0);
        arrput(writer->pending.uses, ff_use_now(key));
    }
    g_mutex_unlock(&writer->mutex);
}

void ff_writer_add_fact(ff_writer_t *writer, const ff_fact_t *fact) {
    g_mutex_lock(&writer->mutex);
    make_room(writer, 0);
    g_hash_table_add(writer->pending.facts, g_memdup2(fact, sizeof *fact));
    g_mutex_unlock(&writer->mutex);
}

GBytes *ff_writer_get_record(ff_writer_t *writer, const ff_digest_t *key) {
    g_mutex_lock(&writer->mutex);
    GBytes *payload = g_hash_table_lookup(writer->pending.records, key);
    if (!payload)
        payload = g_hash_table_lookup(writer->writing.records, key);
    if (payload)
        g_bytes_ref(payload);
    g_mutex_unlock(&writer->mutex);
    return payload;
}

bool ff_writer_has_fact(ff_writer_t *writer, const ff_fact_t *fact) {
    g_mutex_lock(&writer->mutex);
    bool found = g_hash_table_contains(writer->pending.facts, fact) ||
                 g_hash_table_contains(writer->writing.facts, fact);
    g_mutex_unlock(&writer->mutex);
    return found;
}

void ff_writer_flush(ff_writer_t *writer) {
    g_mutex_lock(&writer->mutex);
    writer->flushers++;
    g_cond_broadcast(&writer->changed);
    while (writer->pending.bytes > 0 || writer->writing.bytes > 0)
        g_cond_wait(&writer->changed, &writer->mutex);
    writer->flushers--;
    g_mutex_unlock(&writer->mutex);
}

int ff_writer_take_failure(ff_writer_t *writer) {
    g_mutex_lock(&writer->mutex);
    int failure = writer->failure;
    writer->failure = 0;
    g_mutex_unlock(&writer->mutex);
    return failure;
}

#include "store/ledger.h"

#include "proto/limits.h"
#include "store/fact.h"
#include "store/record.h"
#include "store/size.h"

#define MAX_SIZE_KEY "max-size"
#define RECORD_BYTES_KEY "record-bytes"
#define RECORD_COUNT_KEY "record-count"

enum {
    HISTORY_SHARES = 5,          /* it gets one of so many */
    MIN_HISTORY_BYTES = 1 << 20, /* so that even a tiny store can explain its misses */
    /* LMDB's layout. */
    PAGE_BYTES = 4096,
    NODE_HEADER_BYTES = 10,
    MAX_INLINE_BYTES = 1998, /* a longer value gets pages of its own */
};

/* The pages of a B-tree with random keys are about two thirds full. */
static uint64_t node_cost(size_t key_bytes, size_t value_bytes) {
    return (NODE_HEADER_BYTES + key_bytes + value_bytes) * 3 / 2;
}

uint64_t ff_ledger_cost(ff_table_t table, size_t value_bytes) {
    if (table == FF_TABLE_HISTORY)
        return node_cost(sizeof(ff_fact_t), sizeof(ff_time_t));
    uint64_t use = node_cost(FF_DIGEST_SIZE, sizeof(ff_time_t));
    if (value_bytes <= MAX_INLINE_BYTES)
        return use + node_cost(FF_DIGEST_SIZE, value_bytes);
    uint64_t pages = (FF_PAGE_HEADER_BYTES + value_bytes + PAGE_BYTES - 1) / PAGE_BYTES;
    return use + node_cost(FF_DIGEST_SIZE, sizeof pages) + pages * PAGE_BYTES;
}

static void add_cost(G_GNUC_UNUSED MDB_val key, MDB_val record, void *sum) {
    *(uint64_t *)sum += ff_ledger_cost(FF_TABLE_RESULTS, record.mv_size);
}

int ff_ledger_recount(ff_ledger_t *ledger) {
    ledger->record_bytes = 0;
    return ff_txn_each(ledger->txn, FF_TABLE_RESULTS, add_cost, &ledger->record_bytes);
}

static int load(ff_ledger_t *ledger, ff_txn_t *txn) {
    uint64_t max_size = ff_txn_get_number(txn, FF_TABLE_META, FF_NAME(MAX_SIZE_KEY));
    *ledger = (ff_ledger_t){
        .txn = txn,
        .max_size = max_size ? max_size : FF_DEFAULT_MAX_SIZE,
        .record_bytes = ff_txn_get_number(txn, FF_TABLE_META, FF_NAME(RECORD_BYTES_KEY)),
    };
    /* The format lets a writer add records and keep no account of them. */
    uint64_t counted = ff_txn_get_number(txn, FF_TABLE_META, FF_NAME(RECORD_COUNT_KEY));
    return counted == ff_txn_count(txn, FF_TABLE_RESULTS) ? 0 : ff_ledger_recount(ledger);
}

int ff_ledger_read(ff_ledger_t *ledger, ff_txn_t *txn, ff_database_t *database) {
    int status = ff_txn_read(txn, database);
    return status == 0 ? load(ledger, txn) : status;
}

int ff_ledger_edit(ff_ledger_t *ledger, ff_txn_t *txn, ff_database_t *database) {
    int status = ff_txn_write(txn, database);
    return status == 0 ? load(ledger, txn) : status;
}

int ff_ledger_commit(const ff_ledger_t *ledger) {
    ff_txn_t *txn = ledger->txn;
    uint64_t count = ff_txn_count(txn, FF_TABLE_RESULTS);
    int status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(MAX_SIZE_KEY), ledger->max_size);
    if (status == 0)
        status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(RECORD_BYTES_KEY), ledger->record_bytes);
    if (status == 0)
        status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(RECORD_COUNT_KEY), count);
    return status == 0 ? ff_txn_commit(txn) : status;
}

uint64_t ff_ledger_history_bytes(const ff_ledger_t *ledger) {
    return ff_txn_count(ledger->txn, FF_TABLE_HISTORY) * ff_ledger_cost(FF_TABLE_HISTORY, sizeof(ff_time_t));
}

uint64_t ff_ledger_history_limit(const ff_ledger_t *ledger) {
    return MAX(ledger->max_size / HISTORY_SHARES, MIN_HISTORY_BYTES);
}

uint64_t ff_ledger_size(const ff_ledger_t *ledger) {
    return ledger->record_bytes + MIN(ff_ledger_history_bytes(ledger), ledger->max_size / HISTORY_SHARES);
}

uint64_t ff_low_water(uint64_t limit) {
    return limit - limit / 10;
}

bool ff_ledger_release(ff_ledger_t *ledger, MDB_val record) {
    ledger->record_bytes -= MIN(ledger->record_bytes, ff_ledger_cost(FF_TABLE_RESULTS, record.mv_size));
    return ff_record_may_be_freed(ledger->txn, record);
}

int ff_ledger_add_record(ff_ledger_t *ledger, const ff_digest_t *key, GBytes *payload) {
    const ff_txn_t *txn = ledger->txn;
    uint64_t cost = ff_ledger_cost(FF_TABLE_RESULTS, FF_CHECKSUM_BYTES + g_bytes_get_size(payload));
    uint64_t room = ff_low_water(ledger->max_size) - ledger->max_size / HISTORY_SHARES;
    if (cost > room || g_bytes_get_size(payload) > FF_MAX_BODY_BYTES)
        return ff_fact_write(txn, (ff_fact_t[]){ff_fact_of_key(key)}, g_get_real_time());
    MDB_val old;
    if (mdb_get(txn->mdb, txn->tables[FF_TABLE_RESULTS], &(MDB_val){sizeof *key, (void *)key}, &old) == 0 &&
        !ff_ledger_release(ledger, old))
        return MDB_CORRUPTED;
    ledger->record_bytes += cost;
    return ff_record_write(txn, FF_TABLE_RESULTS, key, payload);
}

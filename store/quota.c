#include "store/quota.h"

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
    MIN_FILE_BYTES = 4 << 20,    /* a file may grow to this under any cap */
    NODE_HEADER_BYTES = 10,
};

/* The pages of a B-tree with random keys are about two thirds full. */
static uint64_t node_cost(size_t key_bytes, size_t value_bytes) {
    return (NODE_HEADER_BYTES + key_bytes + value_bytes) * 3 / 2;
}

uint64_t ff_quota_cost(ff_store_table_t table, size_t value_bytes) {
    if (table == FF_TABLE_HISTORY)
        return node_cost(sizeof(ff_fact_t), sizeof(ff_time_t));
    uint64_t use = node_cost(FF_DIGEST_SIZE, sizeof(ff_time_t));
    if (value_bytes <= FF_MAX_INLINE_BYTES)
        return use + node_cost(FF_DIGEST_SIZE, value_bytes);
    uint64_t pages = (FF_PAGE_HEADER_BYTES + value_bytes + FF_PAGE_BYTES - 1) / FF_PAGE_BYTES;
    return use + node_cost(FF_DIGEST_SIZE, sizeof pages) + pages * FF_PAGE_BYTES;
}

uint64_t ff_quota_records(const ff_quota_t *quota) {
    return ff_txn_count(&quota->txn, FF_TABLE_RESULTS) + ff_txn_count(&quota->txn, FF_TABLE_MEMOS);
}

int ff_quota_recount(ff_quota_t *quota) {
    quota->record_bytes = 0;
    int status = 0;
    for (ff_store_table_t table = FF_TABLE_RESULTS; status == 0 && table <= FF_TABLE_MEMOS; table++) {
        g_auto(ff_walk_t) walk = {0};
        FF_WALK_ALL (&walk, &quota->txn, table)
            quota->record_bytes += ff_quota_cost(table, walk.record.mv_size);
        status = ff_walk_status(&walk);
    }
    return status;
}

int ff_quota_begin(ff_quota_t *quota, ff_store_t *store, int (*begin)(ff_txn_t *, ff_store_t *)) {
    int status = begin(&quota->txn, store);
    if (status != 0)
        return status;
    uint64_t max_size = ff_txn_get_number(&quota->txn, FF_TABLE_META, FF_NAME(MAX_SIZE_KEY));
    quota->max_size = max_size ? max_size : FF_DEFAULT_MAX_SIZE;
    quota->record_bytes = ff_txn_get_number(&quota->txn, FF_TABLE_META, FF_NAME(RECORD_BYTES_KEY));
    /* The format lets a writer keep no account of records, as one that knows no `memos` does of those. */
    uint64_t counted = ff_txn_get_number(&quota->txn, FF_TABLE_META, FF_NAME(RECORD_COUNT_KEY));
    return counted == ff_quota_records(quota) ? 0 : ff_quota_recount(quota);
}

int ff_quota_commit(ff_quota_t *quota) {
    ff_txn_t *txn = &quota->txn;
    int status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(MAX_SIZE_KEY), quota->max_size);
    if (status == 0)
        status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(RECORD_BYTES_KEY), quota->record_bytes);
    if (status == 0)
        status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(RECORD_COUNT_KEY), ff_quota_records(quota));
    return status == 0 ? ff_txn_commit(txn) : status;
}

void ff_quota_end(ff_quota_t *quota) {
    ff_txn_end(&quota->txn);
}

uint64_t ff_quota_size(const ff_quota_t *quota, ff_store_table_t table) {
    uint64_t history = ff_txn_count(&quota->txn, FF_TABLE_HISTORY) * ff_quota_cost(FF_TABLE_HISTORY, 0);
    return table == FF_TABLE_HISTORY ? history
                                     : quota->record_bytes + MIN(history, quota->max_size / HISTORY_SHARES);
}

uint64_t ff_quota_limit(const ff_quota_t *quota, ff_store_table_t table) {
    return table == FF_TABLE_HISTORY ? MAX(quota->max_size / HISTORY_SHARES, MIN_HISTORY_BYTES)
                                     : quota->max_size;
}

uint64_t ff_quota_records_per_commit(const ff_quota_t *quota) {
    return MAX(quota->max_size, MIN_FILE_BYTES) / FF_PAGE_BYTES / 16;
}

/* How far a long record may reach. The rest of twice the cap is for copies of pages. Labels have no cap. */
static uint64_t file_limit(const ff_quota_t *quota) {
    uint64_t limit = MAX(quota->max_size * 7 / 4, MIN_FILE_BYTES);
    MDB_stat labels;
    for (ff_store_table_t table = FF_TABLE_LABELS; table < FF_TABLE_COUNT; table++)
        if (mdb_stat(quota->txn.mdb, quota->txn.tables[table], &labels) == 0)
            limit +=
                (labels.ms_branch_pages + labels.ms_leaf_pages + labels.ms_overflow_pages) * labels.ms_psize;
    return limit;
}

int ff_quota_add_record(ff_quota_t *quota, ff_store_table_t table, const ff_digest_t *key, GBytes *payload,
                        ff_time_t time) {
    const ff_txn_t *txn = &quota->txn;
    uint64_t cost = ff_quota_cost(table, FF_CHECKSUM_BYTES + g_bytes_get_size(payload));
    uint64_t room = FF_LOW_WATER(quota->max_size) - quota->max_size / HISTORY_SHARES;
    if (cost > room || g_bytes_get_size(payload) > FF_MAX_BODY_BYTES)
        return ff_fact_write_key(txn, key);
    MDB_val record;
    if (mdb_get(txn->mdb, txn->tables[table], &FF_VALUE(key), &record) == 0) {
        quota->record_bytes -= MIN(quota->record_bytes, ff_quota_cost(table, record.mv_size));
        if (!ff_pages_may_be_freed(record))
            return MDB_CORRUPTED;
    }
    quota->record_bytes += cost;
    int status = ff_record_put(txn, table, FF_VALUE(key), payload);
    if (status == 0)
        status = mdb_get(txn->mdb, txn->tables[table], &FF_VALUE(key), &record);
    size_t end = status == 0 ? ff_pages_end(record) : 0;
    if (end > file_limit(quota) && end > ff_files_size(&txn->store->files))
        return FF_STATUS_NO_ROOM;
    return status == 0 ? ff_txn_put_number(txn, FF_TABLE_USES, FF_VALUE(key), time) : status;
}

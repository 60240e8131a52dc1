#include "store/quota.h"

#include "proto/limits.h"
#include "store/fact.h"
#include "store/record.h"
#include "store/size.h"

#define MAX_SIZE_KEY "max-size"

static const char *const bytes_keys[] = {
    [FF_TABLE_RESULTS] = "record-bytes", [FF_TABLE_MEMOS] = "memo-bytes"};
static const char *const count_keys[] = {
    [FF_TABLE_RESULTS] = "record-count", [FF_TABLE_MEMOS] = "memo-count"};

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

static void add_cost(G_GNUC_UNUSED MDB_val key, MDB_val record, void *sum) {
    *(uint64_t *)sum += ff_quota_cost(FF_TABLE_RESULTS, record.mv_size);
}

int ff_quota_recount(ff_quota_t *quota, ff_store_table_t table) {
    quota->bytes[table] = 0;
    return ff_txn_each(quota->txn, table, add_cost, &quota->bytes[table]);
}

static int load(ff_quota_t *quota, ff_txn_t *txn) {
    uint64_t max_size = ff_txn_get_number(txn, FF_TABLE_META, FF_NAME(MAX_SIZE_KEY));
    *quota = (ff_quota_t){.txn = txn, .max_size = max_size ? max_size : FF_DEFAULT_MAX_SIZE};
    int status = 0;
    for (ff_store_table_t table = FF_TABLE_RESULTS; status == 0 && table <= FF_TABLE_MEMOS; table++) {
        quota->bytes[table] = ff_txn_get_number(txn, FF_TABLE_META, FF_NAME(bytes_keys[table]));
        /* The format lets a writer add records and keep no account of them. */
        if (ff_txn_get_number(txn, FF_TABLE_META, FF_NAME(count_keys[table])) != ff_txn_count(txn, table))
            status = ff_quota_recount(quota, table);
    }
    return status;
}

int ff_quota_read(ff_quota_t *quota, ff_txn_t *txn, ff_database_t *database) {
    int status = ff_txn_read(txn, database);
    return status == 0 ? load(quota, txn) : status;
}

int ff_quota_edit(ff_quota_t *quota, ff_txn_t *txn, ff_database_t *database) {
    int status = ff_txn_write(txn, database);
    return status == 0 ? load(quota, txn) : status;
}

int ff_quota_commit(const ff_quota_t *quota) {
    ff_txn_t *txn = quota->txn;
    int status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(MAX_SIZE_KEY), quota->max_size);
    for (ff_store_table_t table = FF_TABLE_RESULTS; status == 0 && table <= FF_TABLE_MEMOS; table++) {
        status = ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(bytes_keys[table]), quota->bytes[table]);
        if (status == 0)
            status =
                ff_txn_put_number(txn, FF_TABLE_META, FF_NAME(count_keys[table]), ff_txn_count(txn, table));
    }
    return status == 0 ? ff_txn_commit(txn) : status;
}

uint64_t ff_quota_history_bytes(const ff_quota_t *quota) {
    return ff_txn_count(quota->txn, FF_TABLE_HISTORY) * ff_quota_cost(FF_TABLE_HISTORY, sizeof(ff_time_t));
}

uint64_t ff_quota_history_limit(const ff_quota_t *quota) {
    return MAX(quota->max_size / HISTORY_SHARES, MIN_HISTORY_BYTES);
}

uint64_t ff_quota_size(const ff_quota_t *quota) {
    return quota->bytes[FF_TABLE_RESULTS] + quota->bytes[FF_TABLE_MEMOS] +
           MIN(ff_quota_history_bytes(quota), quota->max_size / HISTORY_SHARES);
}

uint64_t ff_low_water(uint64_t limit) {
    return limit - limit / 10;
}

bool ff_quota_release(ff_quota_t *quota, ff_store_table_t table, MDB_val record) {
    quota->bytes[table] -= MIN(quota->bytes[table], ff_quota_cost(table, record.mv_size));
    return ff_pages_may_be_freed(record);
}

uint64_t ff_quota_records_per_commit(const ff_quota_t *quota) {
    return MAX(quota->max_size, MIN_FILE_BYTES) / FF_PAGE_BYTES / 16;
}

/* How far a long record may reach. The rest of twice the cap is for copies of pages. Labels have no cap. */
static uint64_t file_limit(const ff_quota_t *quota) {
    uint64_t limit = MAX(quota->max_size * 7 / 4, MIN_FILE_BYTES);
    MDB_stat labels;
    for (ff_store_table_t table = FF_TABLE_LABELS; table < FF_TABLE_COUNT; table++)
        if (mdb_stat(quota->txn->mdb, quota->txn->tables[table], &labels) == 0)
            limit +=
                (labels.ms_branch_pages + labels.ms_leaf_pages + labels.ms_overflow_pages) * labels.ms_psize;
    return limit;
}

bool ff_quota_admits(const ff_quota_t *quota, size_t payload_bytes) {
    return payload_bytes <= FF_MAX_BODY_BYTES &&
           ff_quota_cost(FF_TABLE_RESULTS, FF_CHECKSUM_BYTES + payload_bytes) <=
               ff_low_water(quota->max_size) - quota->max_size / HISTORY_SHARES;
}

int ff_quota_add_record(ff_quota_t *quota, ff_store_table_t table, const ff_digest_t *key, GBytes *payload) {
    const ff_txn_t *txn = quota->txn;
    uint64_t cost = ff_quota_cost(table, FF_CHECKSUM_BYTES + g_bytes_get_size(payload));
    MDB_val record;
    if (mdb_get(txn->mdb, txn->tables[table], &FF_VALUE(key), &record) == 0 &&
        !ff_quota_release(quota, table, record))
        return MDB_CORRUPTED;
    quota->bytes[table] += cost;
    int status = ff_record_put(txn, table, FF_VALUE(key), payload);
    if (status == 0)
        status = mdb_get(txn->mdb, txn->tables[table], &FF_VALUE(key), &record);
    size_t end = status == 0 ? ff_pages_end(record) : 0;
    return end > file_limit(quota) && end > ff_files_size(&txn->database->files) ? FF_STATUS_NO_ROOM : status;
}

/* The size of a store and its cap, as one transaction sees them. Private to store/.
 *
 * The size is the sum of what each entry is expected to take on disk. LMDB's count of pages would not do:
 * it hardly falls when a tenth of the entries of each page go. */
#pragma once

#include "proto/key.h"
#include "store/database.h"

typedef struct {
    ff_txn_t *txn;
    uint64_t max_size;
    uint64_t bytes[FF_TABLE_MEMOS + 1]; /* of the results and of the memos */
} ff_quota_t;

/* Both begin `txn`, which the caller ends. */
int ff_quota_read(ff_quota_t *quota, ff_txn_t *txn, ff_database_t *database);
int ff_quota_edit(ff_quota_t *quota, ff_txn_t *txn, ff_database_t *database);

/* Writes a quota that is being edited, and commits its transaction. */
int ff_quota_commit(const ff_quota_t *quota);

/* Sets `bytes` from the records themselves. */
int ff_quota_recount(ff_quota_t *quota, ff_store_table_t table);

/* What an entry of `results`, `memos` or `history` counts for. */
uint64_t ff_quota_cost(ff_store_table_t table, size_t value_bytes);

uint64_t ff_quota_history_bytes(const ff_quota_t *quota);
uint64_t ff_quota_history_limit(const ff_quota_t *quota);

/* What counts against the cap: the records, and history up to its share. */
uint64_t ff_quota_size(const ff_quota_t *quota);

/* What an eviction leaves of a limit. */
uint64_t ff_low_water(uint64_t limit);

/* Call it before a record is deleted. If it is false, the record's pages are damaged and must stay. */
bool ff_quota_release(ff_quota_t *quota, ff_store_table_t table, MDB_val record);

/* LMDB copies each page that a transaction changes, and can use the old one again only two transactions
 * later. This is how many records one may add or remove, so that those copies stay a small part of the cap.
 */
uint64_t ff_quota_records_per_commit(const ff_quota_t *quota);

/* False for a record so large that it would evict all others and then itself. */
bool ff_quota_admits(const ff_quota_t *quota, size_t payload_bytes);

/* Adds or replaces a record. If no adjacent free pages hold it, and the file may grow no more, it gives
 * FF_STATUS_NO_ROOM: do not commit. */
int ff_quota_add_record(ff_quota_t *quota, ff_store_table_t table, const ff_digest_t *key, GBytes *payload);

/* The size of a store and its cap, as one transaction sees them. Private to store/.
 *
 * The size is the sum of what each entry is expected to take on disk. LMDB's count of pages would not do:
 * it hardly falls when a tenth of the entries of each page go. */
#pragma once

#include "store/database.h"

/* Declare it as `g_auto(ff_quota_t) quota = {0}`. */
typedef struct {
    ff_txn_t txn;
    uint64_t max_size;
    uint64_t record_bytes; /* of results and memos */
} ff_quota_t;

/* `begin` is ff_txn_read or ff_txn_write. */
int ff_quota_begin(ff_quota_t *quota, ff_store_t *store, int (*begin)(ff_txn_t *, ff_store_t *));
int ff_quota_commit(ff_quota_t *quota);
void ff_quota_end(ff_quota_t *quota);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_quota_t, ff_quota_end)

uint64_t ff_quota_records(const ff_quota_t *quota);

/* Sets `record_bytes` from the records themselves. */
int ff_quota_recount(ff_quota_t *quota);

/* What an entry of `results`, `memos` or `history` counts for. */
uint64_t ff_quota_cost(ff_store_table_t table, size_t value_bytes);

/* What counts against the limit of that table. For `results` and `memos` the limit is the cap, and that is
 * both of them, and history up to its share. */
uint64_t ff_quota_size(const ff_quota_t *quota, ff_store_table_t table);
uint64_t ff_quota_limit(const ff_quota_t *quota, ff_store_table_t table);

/* What an eviction leaves of a limit. */
#define FF_LOW_WATER(limit) ((limit) - (limit) / 10)

/* LMDB copies each page that a transaction changes, and can use the old one again only two transactions
 * later. This is how many records one may add or remove, so that those copies stay a small part of the cap.
 */
uint64_t ff_quota_records_per_commit(const ff_quota_t *quota);

/* Adds or replaces a record, unless it is so large that it would evict all others and then itself. If no
 * adjacent free pages hold it, and the file may grow no more, it gives FF_STATUS_NO_ROOM: do not commit. */
int ff_quota_add_record(ff_quota_t *quota, ff_store_table_t table, const ff_digest_t *key, GBytes *payload,
                        ff_time_t time);

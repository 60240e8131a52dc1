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
    uint64_t record_bytes;
} ff_ledger_t;

/* Both begin `txn`, which the caller ends. */
int ff_ledger_read(ff_ledger_t *ledger, ff_txn_t *txn, ff_database_t *database);
int ff_ledger_edit(ff_ledger_t *ledger, ff_txn_t *txn, ff_database_t *database);

/* Writes a ledger that is being edited, and commits its transaction. */
int ff_ledger_commit(const ff_ledger_t *ledger);

/* Sets `record_bytes` from the records themselves. */
int ff_ledger_recount(ff_ledger_t *ledger);

/* What an entry of `results` or `history` counts for. */
uint64_t ff_ledger_cost(ff_table_t table, size_t value_bytes);

uint64_t ff_ledger_history_bytes(const ff_ledger_t *ledger);
uint64_t ff_ledger_history_limit(const ff_ledger_t *ledger);

/* What counts against the cap: the records, and history up to its share. */
uint64_t ff_ledger_size(const ff_ledger_t *ledger);

/* What an eviction leaves of a limit. */
uint64_t ff_low_water(uint64_t limit);

/* Call it before a record is deleted. If it is false, the record's pages are damaged and must stay. */
bool ff_ledger_release(ff_ledger_t *ledger, MDB_val record);

/* Adds or replaces a record, unless it is so large that it would evict all others and then itself. */
int ff_ledger_add_record(ff_ledger_t *ledger, const ff_digest_t *key, GBytes *payload);

/* A record is a checksum and a payload; LMDB itself would hand back a changed byte as good data. Private to
 * store/. Functions that return an int return LMDB's status. */
#pragma once

#include "proto/key.h"
#include "store/database.h"

enum {
    FF_CHECKSUM_BYTES = 8,
    FF_PAGE_HEADER_BYTES = 16, /* LMDB's; that of a long value ends with its number of pages */
};

/* False if the entry of a table is not a whole record. `payload` points into `record`. */
bool ff_record_open(MDB_val key, MDB_val record, MDB_val *payload);

/* MDB_NOTFOUND if there is no such record, and MDB_CORRUPTED if it is damaged. `payload` lasts as long as the
 * transaction writes nothing. */
int ff_record_get(const ff_txn_t *txn, ff_table_t table, MDB_val key, MDB_val *payload);

/* To delete a long record, LMDB frees as many pages as the first of them says: other records' pages, or
 * billions. False if that number is wrong, and the record must not be deleted or replaced. */
bool ff_record_may_be_freed(const ff_txn_t *txn, MDB_val record);

int ff_record_put(const ff_txn_t *txn, ff_table_t table, MDB_val key, GBytes *payload);

/* The same two, for a key that is a digest. */
int ff_record_find(const ff_txn_t *txn, ff_table_t table, const ff_digest_t *key, MDB_val *payload);
int ff_record_write(const ff_txn_t *txn, ff_table_t table, const ff_digest_t *key, GBytes *payload);

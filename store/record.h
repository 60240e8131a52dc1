/* A record is a checksum and a payload; LMDB itself would hand back a changed byte as good data. Private to
 * store/. Functions that return an int return LMDB's status. */
#pragma once

#include "store/database.h"
#include "store/pages.h"

enum {
    FF_CHECKSUM_BYTES = 8,
};

/* False if the entry of a table is not a whole record. `payload` points into `record`. */
bool ff_record_open(MDB_val key, MDB_val record, MDB_val *payload);

/* MDB_NOTFOUND if there is no such record, and MDB_CORRUPTED if it is damaged. `payload` lasts as long as the
 * transaction writes nothing. */
int ff_record_get(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, MDB_val *payload);

int ff_record_put(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, GBytes *payload);

/* A record is a checksum and a payload; LMDB itself would hand back a changed byte as good data. Private to
 * store/. */
#pragma once

#include "proto/key.h"

#include <lmdb.h>

/* A copy of the payload. NULL if there is no such record, or it is damaged. */
GBytes *ff_record_read(MDB_txn *txn, MDB_dbi table, const ff_digest_t *key);

/* Returns LMDB's status. */
int ff_record_write(MDB_txn *txn, MDB_dbi table, const ff_digest_t *key, GBytes *payload);

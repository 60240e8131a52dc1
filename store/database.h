/* The LMDB environment of a store, its tables and its transactions. Private to store/.
 *
 * A status is 0, an errno, or one of LMDB's codes. */
#pragma once

#include "proto/error.h"

#include <lmdb.h>
#include <stdint.h>

/* A store that lacks one gets it when it is opened, so a new table needs no new format version. */
typedef enum {
    FF_TABLE_META,
    FF_TABLE_RESULTS,
    FF_TABLE_HISTORY,
    FF_TABLE_COUNT,
} ff_table_t;

/* Microseconds since 1970. */
typedef uint64_t ff_time_t;

#define FF_NAME(text) ((MDB_val){strlen(text), (void *)(text)})

typedef struct {
    char *directory; /* with links resolved */
    MDB_env *env;
    MDB_dbi tables[FF_TABLE_COUNT];
    unsigned users;
} ff_database_t;

/* LMDB's file locks break if one process opens an environment twice, so a directory's users share one. */
ff_database_t *ff_database_acquire(const char *directory, GError **error);
void ff_database_release(ff_database_t *database);

/* True if `status` is 0. Otherwise it fails with "cannot ACTION the store in DIRECTORY: cause". */
bool ff_database_check(const ff_database_t *database, const char *action, int status, GError **error);

/* Declare it as `g_auto(ff_txn_t) txn = {0}`; what is not committed is then undone. */
typedef struct {
    MDB_txn *mdb;
    const MDB_dbi *tables;
} ff_txn_t;

int ff_txn_read(ff_txn_t *txn, ff_database_t *database);
int ff_txn_write(ff_txn_t *txn, ff_database_t *database);
int ff_txn_commit(ff_txn_t *txn);
void ff_txn_end(ff_txn_t *txn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_txn_t, ff_txn_end)

/* A number is 8 bytes, big-endian. */
int ff_txn_put_number(const ff_txn_t *txn, ff_table_t table, MDB_val key, uint64_t number);

/* The tables of a store, and transactions on them. Private to store/.
 *
 * A function that returns an int returns a status, as in files.h. */
#pragma once

#include "proto/error.h"
#include "store/files.h"

#include <stdint.h>

/* A store that lacks one gets it when it is opened, so a new table needs no new format version. */
typedef enum {
    FF_TABLE_META,
    FF_TABLE_RESULTS,
    FF_TABLE_USES,
    FF_TABLE_HISTORY,
    FF_TABLE_LABELS,
    FF_TABLE_LABEL_ENTRIES,
    FF_TABLE_LABEL_BODIES,
    FF_TABLE_COUNT,
} ff_table_t;

/* Microseconds since 1970. */
typedef uint64_t ff_time_t;

#define FF_NAME(text) ((MDB_val){strlen(text), (void *)(text)})

typedef struct {
    char *directory; /* with links resolved */
    ff_files_t files;
    MDB_dbi tables[FF_TABLE_COUNT];
    pid_t opener; /* a forked child has none of its locks */
    unsigned users;
    _Atomic unsigned reads;
} ff_database_t;

/* LMDB's file locks break if one process opens an environment twice, so a directory's users share one. */
ff_database_t *ff_database_acquire(const char *directory, GError **error);
void ff_database_release(ff_database_t *database);

/* Fails if anybody, in this process or another, has the store open. */
bool ff_database_compact(const char *directory, GError **error);

/* True if `status` is 0. Otherwise it fails with "cannot ACTION the store in DIRECTORY: cause". */
bool ff_database_check(const ff_database_t *database, const char *action, int status, GError **error);

/* The directory of the store whose pages this thread may be reading, or NULL. */
const char *ff_database_at_work(void);

/* Declare it as `g_auto(ff_txn_t) txn = {0}`; what is not committed is then undone. A thread has one at a
 * time. */
typedef struct {
    MDB_txn *mdb;
    const MDB_dbi *tables;
    const ff_database_t *database;
    bool writes;
} ff_txn_t;

int ff_txn_read(ff_txn_t *txn, ff_database_t *database);
int ff_txn_write(ff_txn_t *txn, ff_database_t *database);
int ff_txn_commit(ff_txn_t *txn);
void ff_txn_end(ff_txn_t *txn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_txn_t, ff_txn_end)

/* A cursor must be closed before its transaction is committed. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MDB_cursor, mdb_cursor_close)

/* For a reader of much: what it has read need no longer count as our memory. Small reads see to it in turn.
 */
void ff_txn_let_go(const ff_txn_t *txn);

/* How many entries a table has. */
uint64_t ff_txn_count(const ff_txn_t *txn, ff_table_t table);

/* Calls `visit` for each entry, in order. MDB_CORRUPTED if the table has not as many as it says. */
int ff_txn_each(const ff_txn_t *txn, ff_table_t table,
                void (*visit)(MDB_val key, MDB_val value, void *context), void *context);

/* A number is 8 bytes, big-endian. One that is missing or of another length reads as 0. */
uint64_t ff_txn_get_number(const ff_txn_t *txn, ff_table_t table, MDB_val key);
int ff_txn_put_number(const ff_txn_t *txn, ff_table_t table, MDB_val key, uint64_t number);

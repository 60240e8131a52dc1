/* The tables of a store, and transactions on them. Private to store/.
 *
 * A function that returns an int returns a status, as in files.h. */
#pragma once

#include "proto/error.h"
#include "store/files.h"

#include <signal.h>

/* A store that lacks one gets it when it is opened, so a new table needs no new format version. */
typedef enum {
    FF_TABLE_META,
    FF_TABLE_RESULTS,
    FF_TABLE_MEMOS,
    FF_TABLE_USES,
    FF_TABLE_HISTORY,
    FF_TABLE_LABELS,
    FF_TABLE_LABEL_ENTRIES,
    FF_TABLE_LABEL_BODIES,
    FF_TABLE_COUNT,
} ff_store_table_t;

/* Microseconds since 1970. */
typedef uint64_t ff_time_t;

#define FF_NAME(text) ((MDB_val){strlen(text), (void *)(text)})
#define FF_VALUE(pointer) ((MDB_val){sizeof *(pointer), (void *)(pointer)})

typedef struct {
    const char *directory; /* with links resolved */
    ff_files_t files;
    MDB_dbi tables[FF_TABLE_COUNT];
    _Atomic bool is_open;
    _Atomic int64_t waiting_since; /* for the write lock; 0 if nobody waits */
    const char *_Atomic lowest_read, *_Atomic highest_read;
    GMutex writing; /* held during a write transaction; guards all below */
    GThread *locker;
    GAsyncQueue *begun, *endings; /* from the locker, and to it */
    MDB_txn *locked;
    int begin_status;
    char signal_stack[128 << 10];
} ff_database_t;

/* Makes a database even if it fails. After FF_STATUS_LOCKED it is of use: transactions fail, until a write
 * finds that the lock is free. LMDB's file locks break if a process opens one directory twice. */
int ff_database_open(const char *directory, ff_database_t **opened);

/* False, and it stays open, while an abandoned wait for the write lock goes on. */
bool ff_database_close(ff_database_t *database);

/* Fails if anybody, in this process or another, has the store open. */
int ff_database_compact(const char *directory);

/* True if `status` is 0. Otherwise it fails with "cannot ACTION the store in DIRECTORY: cause". */
bool ff_database_check(const char *directory, const char *action, int status, GError **error);

/* As ff_store_blame_crash(). */
const char *ff_database_blame_crash(void);

/* Declare it as `g_auto(ff_txn_t) txn = {0}`; what is not committed is then undone. A thread has one at a
 * time. */
typedef struct {
    MDB_txn *mdb;
    const MDB_dbi *tables;
    ff_database_t *database;
    bool writes;
    stack_t earlier_stack;
} ff_txn_t;

int ff_txn_read(ff_txn_t *txn, ff_database_t *database);
/* FF_STATUS_LOCKED if another process keeps the lock for seconds, and then at once until it lets go. */
int ff_txn_write(ff_txn_t *txn, ff_database_t *database);
int ff_txn_commit(ff_txn_t *txn);
void ff_txn_end(ff_txn_t *txn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_txn_t, ff_txn_end)

/* A cursor must be closed before its transaction is committed. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MDB_cursor, mdb_cursor_close)

/* Pages that were read count as our memory, and a store can be far larger than all else. A read transaction
 * tells what it has read, and with `release` all such pages go back to the kernel's cache. */
void ff_txn_note_read(const ff_txn_t *txn, const void *address, bool release);

/* How many entries a table has. */
uint64_t ff_txn_count(const ff_txn_t *txn, ff_store_table_t table);

/* Calls `visit` for each entry, in order. MDB_CORRUPTED if the table has not as many as it says. */
int ff_txn_each(const ff_txn_t *txn, ff_store_table_t table,
                void (*visit)(MDB_val key, MDB_val value, void *context), void *context);

/* A number is 8 bytes, big-endian. One that is missing or of another length reads as 0. */
uint64_t ff_txn_get_number(const ff_txn_t *txn, ff_store_table_t table, MDB_val key);
int ff_txn_put_number(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, uint64_t number);

/* The tables of a store, and transactions on them. Private to store/.
 *
 * A function that returns an int returns a status, as in files.h. */
#pragma once

#include "proto/key.h"
#include "store/files.h"
#include "store/format.h"

#include <signal.h>

/* Microseconds since 1970. */
typedef uint64_t ff_time_t;

#define FF_NAME(text) ((MDB_val){strlen(text), (void *)(text)})
#define FF_VALUE(pointer) ((MDB_val){sizeof *(pointer), (void *)(pointer)})

typedef struct ff_store {
    const char *directory; /* with links resolved */
    pid_t opener;          /* a forked child has none of its locks */
    unsigned users;
    struct ff_store_writer *writer;
    ff_files_t files;
    MDB_dbi tables[FF_TABLE_COUNT];
    _Atomic bool is_open;
    _Atomic int64_t waiting_since; /* for the write lock; 0 if nobody waits */
    _Atomic unsigned reads;
    const char *_Atomic lowest_read, *_Atomic highest_read;
    GMutex writing; /* held during a write transaction; guards all below */
    GThread *locker;
    GAsyncQueue *begun, *endings; /* from the locker, and to it */
    MDB_txn *locked;
    int begin_status;
    _Alignas(16) char signal_stack[128 << 10];
} ff_store_t;

/* Sets *opened even if it fails. After FF_STATUS_LOCKED the store is of use: transactions fail, until a write
 * finds the lock free. LMDB's file locks break if a process opens one directory twice. */
int ff_database_open(const char *directory, ff_store_t **opened);

/* All but freeing it. False, and it stays open, while an abandoned wait for the write lock goes on. */
bool ff_database_close(ff_store_t *store);

/* As ff_store_blame_crash(). */
const char *ff_database_blame_crash(void);

/* Fails if anybody, in this process or another, has the store open. */
int ff_database_compact(const char *directory);

/* True if `status` is 0. Otherwise it fails with "cannot ACTION the store in DIRECTORY: cause". */
bool ff_database_check(const char *directory, const char *action, int status, GError **error);

/* Declare it as `g_auto(ff_txn_t) txn = {0}`; what is not committed is then undone. A thread has one at a
 * time. */
typedef struct {
    MDB_txn *mdb;
    const MDB_dbi *tables;
    ff_store_t *store;
    bool writes;
    stack_t earlier_stack;
} ff_txn_t;

int ff_txn_read(ff_txn_t *txn, ff_store_t *store);
/* FF_STATUS_LOCKED if another process keeps the lock for seconds, and then at once until it lets go. */
int ff_txn_write(ff_txn_t *txn, ff_store_t *store);
int ff_txn_commit(ff_txn_t *txn);
void ff_txn_end(ff_txn_t *txn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_txn_t, ff_txn_end)

/* Pages that were read count as our memory, and a store can be far larger than all else. A read transaction
 * tells what it has read, and every so often, or with `release`, all such pages go back to the kernel's
 * cache. */
void ff_txn_note_read(const ff_txn_t *txn, const void *address, bool release);

/* How many entries a table has. */
uint64_t ff_txn_count(const ff_txn_t *txn, ff_store_table_t table);

/* A number is 8 bytes, big-endian. One that is missing or of another length reads as 0. */
uint64_t ff_txn_get_number(const ff_txn_t *txn, ff_store_table_t table, MDB_val key);
int ff_txn_put_number(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, uint64_t number);

/* Declare it as `g_auto(ff_walk_t) walk = {0}`. It must end before its transaction is committed. */
typedef struct {
    MDB_cursor *cursor;
    MDB_val key;
    MDB_val record;
    uint64_t steps_left; /* so that damage cannot make it endless */
    int status;          /* MDB_NOTFOUND past the end of the table */
} ff_walk_t;

/* Begins at the first key that is not less than `start`. */
void ff_walk_start(ff_walk_t *walk, const ff_txn_t *txn, ff_store_table_t table, MDB_val start);
void ff_walk_step(ff_walk_t *walk);

/* Deletes the record at which it stands. The next step leads to the one after. */
void ff_walk_delete(ff_walk_t *walk);

/* Whether the walk is at a record whose key begins with the first `size` bytes of `prefix`. */
bool ff_walk_is_within(const ff_walk_t *walk, const void *prefix, size_t size);

/* Its status, where the end of the table is no failure. */
int ff_walk_status(const ff_walk_t *walk);

void ff_walk_end(ff_walk_t *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_walk_t, ff_walk_end)

#define FF_WALK_ALL(walk, txn, table)                                                                        \
    for (ff_walk_start(walk, txn, table, (MDB_val){0}); (walk)->status == 0; ff_walk_step(walk))

#include "store/database.h"

#include "store/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FORMAT "1"
#define FORMAT_KEY "format"

enum {
    READS_PER_RELEASE = 128,
    LOCK_MICROSECONDS = 5 * G_USEC_PER_SEC,
    MAX_LOCK_WAITS = 6, /* while others commit, so that the lock is busy and not stuck */
};

static const char *const table_names[FF_TABLE_COUNT] = {
    [FF_TABLE_META] = "meta",
    [FF_TABLE_RESULTS] = "results",
    [FF_TABLE_MEMOS] = "memos",
    [FF_TABLE_USES] = "uses",
    [FF_TABLE_HISTORY] = "history",
    [FF_TABLE_LABELS] = "labels",
    [FF_TABLE_LABEL_ENTRIES] = "label-entries",
    [FF_TABLE_LABEL_BODIES] = "label-bodies",
};

static _Thread_local const char *volatile at_work;
static const char *_Atomic last_written; /* interned, so that it outlasts its store */

const char *ff_database_blame_crash(void) {
    if (at_work || !last_written)
        return at_work;
    /* To write on a damaged page can damage the heap, and then any thread may crash at any later time. */
    int fd = openat(open(last_written, O_PATH | O_CLOEXEC), "data.mdb", O_RDONLY | O_CLOEXEC);
    return fd < 0 || ff_pages_are_sound(fd) ? NULL : last_written;
}

void ff_txn_note_read(const ff_txn_t *txn, const void *address, bool release) {
    ff_store_t *store = txn->store;
    const char *page = (const char *)address - (uintptr_t)address % (uintptr_t)getpagesize();
    const char *lowest = store->lowest_read;
    const char *highest = store->highest_read;
    /* Whichever thread wins, both lie in LMDB's one mapping, and so does all between them. */
    store->lowest_read = lowest = lowest ? MIN(lowest, page) : page;
    store->highest_read = highest = highest ? MAX(highest, page) : page;
    if (release || ++store->reads % READS_PER_RELEASE == 0)
        madvise((void *)lowest, (size_t)(highest - lowest), MADV_DONTNEED);
}

static int begin_reading(ff_txn_t *txn, ff_store_t *store) {
    *txn = (ff_txn_t){.tables = store->tables, .store = store};
    at_work = store->directory;
    int status = mdb_txn_begin(store->files.env, NULL, MDB_RDONLY, &txn->mdb);
    if (status == MDB_READERS_FULL && mdb_reader_check(store->files.env, NULL) == 0)
        status = mdb_txn_begin(store->files.env, NULL, MDB_RDONLY, &txn->mdb);
    return status;
}

int ff_txn_read(ff_txn_t *txn, ff_store_t *store) {
    return store->is_open ? begin_reading(txn, store) : FF_STATUS_LOCKED;
}

/* A damaged page can make a write overflow the stack, and a program's signal handler then needs another. */
static void use_signal_stack(ff_store_t *store, stack_t *earlier) {
    sigaltstack(&(stack_t){.ss_sp = store->signal_stack, .ss_size = sizeof store->signal_stack}, earlier);
}

/* LMDB waits for its write lock without limit, and only the thread that took it can release it. So this
 * thread begins and ends each write transaction, and the caller, who fills it, can stop waiting. */
static void *run_locker(void *data) {
    ff_store_t *store = data;
    at_work = store->directory;
    /* A process that was killed while reading would keep every freed page from being used again. */
    mdb_reader_check(store->files.env, NULL);
    int status = store->begin_status = mdb_txn_begin(store->files.env, NULL, 0, &store->locked);
    store->waiting_since = 0;
    g_async_queue_push(store->begun, store);
    bool commits = g_str_equal(g_async_queue_pop(store->endings), "commit");
    stack_t earlier;
    use_signal_stack(store, &earlier);
    if (status == 0 && commits)
        status = ff_files_commit(&store->files, store->locked);
    else if (status == 0)
        mdb_txn_abort(store->locked);
    sigaltstack(&earlier, NULL);
    return GINT_TO_POINTER(status);
}

static int end_locker(ff_store_t *store, char *ending) {
    g_async_queue_push(store->endings, ending);
    return GPOINTER_TO_INT(g_thread_join(g_steal_pointer(&store->locker)));
}

/* Whether a locker that was abandoned still waits. */
static bool is_stuck(ff_store_t *store) {
    if (store->locker && g_async_queue_try_pop(store->begun))
        g_thread_join(g_steal_pointer(&store->locker));
    return store->locker != NULL;
}

static int take_write_lock(ff_store_t *store, MDB_txn **mdb) {
    if (is_stuck(store))
        return FF_STATUS_LOCKED;
    store->waiting_since = g_get_monotonic_time();
    store->locker = g_thread_new("ff-store-lock", run_locker, store);
    MDB_envinfo before;
    MDB_envinfo now;
    mdb_env_info(store->files.env, &now);
    for (int waits = 1; !g_async_queue_timeout_pop(store->begun, LOCK_MICROSECONDS); waits++) {
        before = now;
        mdb_env_info(store->files.env, &now);
        if (now.me_last_txnid == before.me_last_txnid || waits == MAX_LOCK_WAITS) {
            g_async_queue_push(store->endings, "abort");
            return FF_STATUS_LOCKED;
        }
    }
    if (store->begin_status != 0)
        return end_locker(store, "abort");
    *mdb = store->locked;
    return 0;
}

static int open_database(ff_store_t *store, int64_t deadline);

int ff_txn_write(ff_txn_t *txn, ff_store_t *store) {
    g_mutex_lock(&store->writing);
    *txn = (ff_txn_t){.tables = store->tables, .store = store, .writes = true};
    use_signal_stack(store, &txn->earlier_stack);
    int status = store->is_open ? ff_files_check_present(&store->files) : open_database(store, 0);
    last_written = at_work = store->directory;
    return status == 0 ? take_write_lock(store, &txn->mdb) : status;
}

int ff_txn_commit(ff_txn_t *txn) {
    txn->mdb = NULL;
    return end_locker(txn->store, "commit");
}

void ff_txn_end(ff_txn_t *txn) {
    if (txn->writes) {
        if (txn->mdb)
            end_locker(txn->store, "abort");
        sigaltstack(&txn->earlier_stack, NULL);
        g_mutex_unlock(&txn->store->writing);
    } else if (txn->mdb) {
        mdb_txn_abort(txn->mdb);
    }
    *txn = (ff_txn_t){0};
    at_work = NULL;
}

uint64_t ff_txn_count(const ff_txn_t *txn, ff_store_table_t table) {
    MDB_stat figures = {0};
    mdb_stat(txn->mdb, txn->tables[table], &figures);
    return figures.ms_entries;
}

void ff_walk_start(ff_walk_t *walk, const ff_txn_t *txn, ff_store_table_t table, MDB_val start) {
    *walk = (ff_walk_t){.key = start, .steps_left = ff_txn_count(txn, table)};
    walk->status = mdb_cursor_open(txn->mdb, txn->tables[table], &walk->cursor);
    if (walk->status == 0)
        walk->status = mdb_cursor_get(walk->cursor, &walk->key, &walk->record,
                                      start.mv_size ? MDB_SET_RANGE : MDB_FIRST);
}

void ff_walk_step(ff_walk_t *walk) {
    if (walk->status == 0)
        walk->status = walk->steps_left-- ? mdb_cursor_get(walk->cursor, &walk->key, &walk->record, MDB_NEXT)
                                          : MDB_CORRUPTED;
}

void ff_walk_delete(ff_walk_t *walk) {
    walk->status = ff_pages_may_be_freed(walk->record) ? mdb_cursor_del(walk->cursor, 0) : MDB_CORRUPTED;
}

bool ff_walk_is_within(const ff_walk_t *walk, const void *prefix, size_t size) {
    return walk->status == 0 && walk->key.mv_size >= size && memcmp(walk->key.mv_data, prefix, size) == 0;
}

int ff_walk_status(const ff_walk_t *walk) {
    return walk->status == MDB_NOTFOUND ? 0 : walk->status;
}

void ff_walk_end(ff_walk_t *walk) {
    g_clear_pointer(&walk->cursor, mdb_cursor_close);
}

uint64_t ff_txn_get_number(const ff_txn_t *txn, ff_store_table_t table, MDB_val key) {
    uint64_t number = 0;
    MDB_val value;
    if (mdb_get(txn->mdb, txn->tables[table], &key, &value) == 0 && value.mv_size == sizeof number)
        memcpy(&number, value.mv_data, sizeof number);
    return GUINT64_FROM_BE(number);
}

int ff_txn_put_number(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, uint64_t number) {
    number = GUINT64_TO_BE(number);
    return mdb_put(txn->mdb, txn->tables[table], &key, &(MDB_val){sizeof number, &number}, 0);
}

static int open_tables(ff_store_t *store, MDB_txn *txn, unsigned flags) {
    MDB_dbi table = 0;
    MDB_stat root = {0};
    MDB_val format;
    bool is_new =
        mdb_dbi_open(txn, NULL, 0, &table) == 0 && mdb_stat(txn, table, &root) == 0 && root.ms_entries == 0;
    if (!is_new && (mdb_dbi_open(txn, table_names[FF_TABLE_META], 0, &table) != 0 ||
                    mdb_get(txn, table, &FF_NAME(FORMAT_KEY), &format) != 0))
        return MDB_INVALID;
    if (!is_new && (format.mv_size != strlen(FORMAT) || memcmp(format.mv_data, FORMAT, format.mv_size) != 0))
        return FF_STATUS_OTHER_FORMAT;
    int status = 0;
    /* To make any other table anew would hide that its name is damaged. */
    for (ff_store_table_t i = 0; status == 0 && i < FF_TABLE_COUNT; i++)
        status =
            mdb_dbi_open(txn, table_names[i], is_new || i == FF_TABLE_MEMOS ? flags : 0, &store->tables[i]);
    if (status == 0 && flags == MDB_CREATE)
        status = mdb_put(txn, store->tables[FF_TABLE_META], &FF_NAME(FORMAT_KEY), &FF_NAME(FORMAT), 0);
    return status;
}

/* Only a commit keeps the handles of tables open, and only a store that lacks one needs the write lock. */
static int open_database(ff_store_t *store, int64_t deadline) {
    g_auto(ff_txn_t) txn = {0};
    at_work = store->directory;
    int status = store->files.env ? 0 : ff_files_open(&store->files, store->directory, false, deadline);
    if (status == 0)
        status = begin_reading(&txn, store);
    if (status == 0)
        status = open_tables(store, txn.mdb, 0);
    if (status == 0)
        status = mdb_txn_commit(g_steal_pointer(&txn.mdb));
    g_clear_pointer(&txn.mdb, mdb_txn_abort);
    MDB_txn *creation = NULL;
    if (status == MDB_NOTFOUND && (status = take_write_lock(store, &creation)) == 0) {
        ff_files_release_spare(&store->files); /* so that it works on a full disk */
        status = open_tables(store, creation, MDB_CREATE);
        int ending = end_locker(store, status == 0 ? "commit" : "abort");
        status = status == 0 ? ending : status;
    }
    store->is_open = status == 0;
    return status;
}

static const char *describe(int status) {
    switch (status) {
    case FF_STATUS_TRUNCATED:
        return "data.mdb is truncated; remove it to start afresh";
    case FF_STATUS_OTHER_FORMAT:
        return "its format is not version " FORMAT ", which this framefold reads; use another directory";
    case FF_STATUS_IN_USE:
        return "it is in use";
    case FF_STATUS_LOCKED:
        return "another process keeps it locked; resume or end that process if it is stopped";
    case FF_STATUS_REMOVED:
        return "data.mdb was removed or replaced while in use; restart this process";
    case FF_STATUS_NETWORK:
        return "it is on a network file system, where LMDB is not safe; set FRAMEFOLD_STORE to a folder on a "
               "local disk, or use a broker";
    case FF_STATUS_PID_TAKEN:
        return "it is open under our process id, as in another container; share the process ids, or use a "
               "broker";
    case ENOMEM:
    case MDB_MAP_FULL:
    case MDB_MAP_RESIZED:
        return "it does not fit in this process's address space; raise ulimit -v, or trim the store";
    case MDB_INVALID:
    case MDB_VERSION_MISMATCH:
        return "data.mdb is damaged, or is not framefold's";
    case MDB_BAD_TXN:
    case MDB_BAD_VALSIZE:
    case MDB_CORRUPTED:
    case MDB_CURSOR_FULL:
    case MDB_INCOMPATIBLE:
    case MDB_KEYEXIST:
    case MDB_NOTFOUND:
    case MDB_PAGE_FULL:
    case MDB_PAGE_NOTFOUND:
        return "data.mdb is damaged; remove it to start afresh";
    case EIO: /* LMDB's word for a short write */
        return "the disk is full or failing";
    default:
        return mdb_strerror(status);
    }
}

bool ff_database_check(const char *directory, const char *action, int status, GError **error) {
    return status == 0 || FF_FAIL(error, FF_ERROR_STORE, "cannot %s the store in %s: %s", action, directory,
                                  describe(status));
}

int ff_database_open(const char *directory, ff_store_t **opened) {
    ff_store_t *store = *opened = g_new0(ff_store_t, 1);
    store->directory = g_intern_string(directory);
    store->begun = g_async_queue_new();
    store->endings = g_async_queue_new();
    g_mutex_init(&store->writing);
    store->files.directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return store->files.directory < 0 ? errno
                                      : open_database(store, g_get_monotonic_time() + LOCK_MICROSECONDS);
}

bool ff_database_close(ff_store_t *store) {
    if (is_stuck(store))
        return false;
    at_work = store->directory;
    ff_files_close(&store->files);
    at_work = NULL;
    g_async_queue_unref(store->begun);
    g_async_queue_unref(store->endings);
    g_mutex_clear(&store->writing);
    return true;
}

int ff_database_compact(const char *directory) {
    ff_files_t files = {.directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    at_work = directory;
    int status = files.directory < 0 ? errno : ff_files_open(&files, directory, true, 0);
    if (status == 0)
        status = ff_files_compact(&files);
    ff_files_close(&files);
    at_work = NULL;
    return status;
}

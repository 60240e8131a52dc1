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
    ff_database_t *database = txn->database;
    const char *page = (const char *)address - (uintptr_t)address % (uintptr_t)getpagesize();
    const char *lowest = database->lowest_read;
    const char *highest = database->highest_read;
    /* Whichever thread wins, both lie in LMDB's one mapping, and so does all between them. */
    database->lowest_read = lowest = lowest ? MIN(lowest, page) : page;
    database->highest_read = highest = highest ? MAX(highest, page) : page;
    if (release)
        madvise((void *)lowest, (size_t)(highest - lowest), MADV_DONTNEED);
}

static int begin_reading(ff_txn_t *txn, ff_database_t *database) {
    *txn = (ff_txn_t){.tables = database->tables, .database = database};
    at_work = database->directory;
    int status = mdb_txn_begin(database->files.env, NULL, MDB_RDONLY, &txn->mdb);
    if (status == MDB_READERS_FULL && mdb_reader_check(database->files.env, NULL) == 0)
        status = mdb_txn_begin(database->files.env, NULL, MDB_RDONLY, &txn->mdb);
    return status;
}

int ff_txn_read(ff_txn_t *txn, ff_database_t *database) {
    return database->is_open ? begin_reading(txn, database) : FF_STATUS_LOCKED;
}

/* A damaged page can make a write overflow the stack, and a program's signal handler then needs another. */
static void use_signal_stack(ff_database_t *database, stack_t *earlier) {
    sigaltstack(&(stack_t){.ss_sp = database->signal_stack, .ss_size = sizeof database->signal_stack},
                earlier);
}

/* LMDB waits for its write lock without limit, and only the thread that took it can release it. So this
 * thread begins and ends each write transaction, and the caller, who fills it, can stop waiting. */
static void *run_locker(void *data) {
    ff_database_t *database = data;
    at_work = database->directory;
    /* A process that was killed while reading would keep every freed page from being used again. */
    mdb_reader_check(database->files.env, NULL);
    int status = database->begin_status = mdb_txn_begin(database->files.env, NULL, 0, &database->locked);
    database->waiting_since = 0;
    g_async_queue_push(database->begun, database);
    bool commits = g_str_equal(g_async_queue_pop(database->endings), "commit");
    stack_t earlier;
    use_signal_stack(database, &earlier);
    if (status == 0 && commits)
        status = ff_files_commit(&database->files, database->locked);
    else if (status == 0)
        mdb_txn_abort(database->locked);
    sigaltstack(&earlier, NULL);
    return GINT_TO_POINTER(status);
}

static int end_locker(ff_database_t *database, char *ending) {
    g_async_queue_push(database->endings, ending);
    return GPOINTER_TO_INT(g_thread_join(g_steal_pointer(&database->locker)));
}

/* Whether a locker that was abandoned still waits. */
static bool is_stuck(ff_database_t *database) {
    if (database->locker && g_async_queue_try_pop(database->begun))
        g_thread_join(g_steal_pointer(&database->locker));
    return database->locker != NULL;
}

static int take_write_lock(ff_database_t *database, MDB_txn **mdb) {
    if (is_stuck(database))
        return FF_STATUS_LOCKED;
    database->waiting_since = g_get_monotonic_time();
    database->locker = g_thread_new("ff-store-lock", run_locker, database);
    MDB_envinfo before;
    MDB_envinfo now;
    mdb_env_info(database->files.env, &now);
    for (int waits = 1; !g_async_queue_timeout_pop(database->begun, LOCK_MICROSECONDS); waits++) {
        before = now;
        mdb_env_info(database->files.env, &now);
        if (now.me_last_txnid == before.me_last_txnid || waits == MAX_LOCK_WAITS) {
            g_async_queue_push(database->endings, "abort");
            return FF_STATUS_LOCKED;
        }
    }
    if (database->begin_status != 0)
        return end_locker(database, "abort");
    *mdb = database->locked;
    return 0;
}

static int open_database(ff_database_t *database, int64_t deadline);

int ff_txn_write(ff_txn_t *txn, ff_database_t *database) {
    g_mutex_lock(&database->writing);
    *txn = (ff_txn_t){.tables = database->tables, .database = database, .writes = true};
    use_signal_stack(database, &txn->earlier_stack);
    int status = database->is_open ? ff_files_check_present(&database->files) : open_database(database, 0);
    last_written = at_work = database->directory;
    return status == 0 ? take_write_lock(database, &txn->mdb) : status;
}

int ff_txn_commit(ff_txn_t *txn) {
    txn->mdb = NULL;
    return end_locker(txn->database, "commit");
}

void ff_txn_end(ff_txn_t *txn) {
    if (txn->writes) {
        if (txn->mdb)
            end_locker(txn->database, "abort");
        sigaltstack(&txn->earlier_stack, NULL);
        g_mutex_unlock(&txn->database->writing);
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

int ff_txn_each(const ff_txn_t *txn, ff_store_table_t table,
                void (*visit)(MDB_val key, MDB_val value, void *context), void *context) {
    g_autoptr(MDB_cursor) cursor = NULL;
    int status = mdb_cursor_open(txn->mdb, txn->tables[table], &cursor);
    uint64_t left = ff_txn_count(txn, table);
    MDB_val key;
    MDB_val value;
    while (status == 0 && (status = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == 0) {
        if (left-- == 0)
            return MDB_CORRUPTED;
        visit(key, value, context);
    }
    if (status != MDB_NOTFOUND)
        return status;
    return left == 0 ? 0 : MDB_CORRUPTED;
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

static int check_format(MDB_txn *txn) {
    MDB_dbi table = 0;
    MDB_stat root = {0};
    if (mdb_dbi_open(txn, NULL, 0, &table) == 0 && mdb_stat(txn, table, &root) == 0 && root.ms_entries == 0)
        return 0;
    MDB_val format;
    if (mdb_dbi_open(txn, table_names[FF_TABLE_META], 0, &table) != 0 ||
        mdb_get(txn, table, &FF_NAME(FORMAT_KEY), &format) != 0)
        return MDB_INVALID;
    bool is_ours = format.mv_size == strlen(FORMAT) && memcmp(format.mv_data, FORMAT, format.mv_size) == 0;
    return is_ours ? 0 : FF_STATUS_OTHER_FORMAT;
}

static int open_tables(ff_database_t *database, MDB_txn *txn, unsigned flags) {
    int status = check_format(txn);
    for (ff_store_table_t table = 0; status == 0 && table < FF_TABLE_COUNT; table++)
        status = mdb_dbi_open(txn, table_names[table], flags, &database->tables[table]);
    if (status == 0 && flags == MDB_CREATE)
        status = mdb_put(txn, database->tables[FF_TABLE_META], &FF_NAME(FORMAT_KEY), &FF_NAME(FORMAT), 0);
    return status;
}

/* Only a commit keeps the handles of tables open, and only a store that lacks one needs the write lock. */
static int open_database(ff_database_t *database, int64_t deadline) {
    g_auto(ff_txn_t) txn = {0};
    at_work = database->directory;
    int status =
        database->files.env ? 0 : ff_files_open(&database->files, database->directory, false, deadline);
    if (status == 0)
        status = begin_reading(&txn, database);
    if (status == 0)
        status = open_tables(database, txn.mdb, 0);
    if (status == 0)
        status = mdb_txn_commit(g_steal_pointer(&txn.mdb));
    g_clear_pointer(&txn.mdb, mdb_txn_abort);
    MDB_txn *creation = NULL;
    if (status == MDB_NOTFOUND && (status = take_write_lock(database, &creation)) == 0) {
        status = open_tables(database, creation, MDB_CREATE);
        int ending = end_locker(database, status == 0 ? "commit" : "abort");
        status = status == 0 ? ending : status;
    }
    database->is_open = status == 0;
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

int ff_database_open(const char *directory, ff_database_t **opened) {
    ff_database_t *database = *opened = g_new0(ff_database_t, 1);
    database->directory = g_intern_string(directory);
    database->begun = g_async_queue_new();
    database->endings = g_async_queue_new();
    g_mutex_init(&database->writing);
    database->files.directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return database->files.directory < 0
               ? errno
               : open_database(database, g_get_monotonic_time() + LOCK_MICROSECONDS);
}

bool ff_database_close(ff_database_t *database) {
    if (is_stuck(database))
        return false;
    at_work = database->directory;
    ff_files_close(&database->files);
    at_work = NULL;
    g_async_queue_unref(database->begun);
    g_async_queue_unref(database->endings);
    g_mutex_clear(&database->writing);
    g_free(database);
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

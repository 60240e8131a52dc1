#include "store/database.h"

#include "store/mapping.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT "1"
#define FORMAT_KEY "format"

enum {
    READS_PER_LETTING_GO = 128,
};

static const char *const table_names[FF_TABLE_COUNT] = {
    [FF_TABLE_META] = "meta",
    [FF_TABLE_RESULTS] = "results",
    [FF_TABLE_USES] = "uses",
    [FF_TABLE_HISTORY] = "history",
    [FF_TABLE_LABELS] = "labels",
    [FF_TABLE_LABEL_ENTRIES] = "label-entries",
    [FF_TABLE_LABEL_BODIES] = "label-bodies",
};

G_LOCK_DEFINE_STATIC(open_databases);
static GSList *open_databases;

static _Thread_local const char *volatile at_work;

const char *ff_database_at_work(void) {
    return at_work;
}

static int begin(ff_txn_t *txn, ff_database_t *database, unsigned flags) {
    *txn = (ff_txn_t){.tables = database->tables, .database = database, .writes = flags != MDB_RDONLY};
    at_work = database->directory;
    return mdb_txn_begin(database->files.env, NULL, flags, &txn->mdb);
}

void ff_txn_let_go(const ff_txn_t *txn) {
    MDB_val mapped;
    if (mdb_get(txn->mdb, txn->tables[FF_TABLE_META], &FF_NAME(FORMAT_KEY), &mapped) == 0)
        ff_mapping_let_go(mapped.mv_data);
}

int ff_txn_read(ff_txn_t *txn, ff_database_t *database) {
    int status = begin(txn, database, MDB_RDONLY);
    if (status == MDB_READERS_FULL && mdb_reader_check(database->files.env, NULL) == 0)
        status = begin(txn, database, MDB_RDONLY);
    if (status == 0 && ++database->reads % READS_PER_LETTING_GO == 0)
        ff_txn_let_go(txn);
    return status;
}

int ff_txn_write(ff_txn_t *txn, ff_database_t *database) {
    /* A process that was killed while reading would keep every freed page from being used again. */
    mdb_reader_check(database->files.env, NULL);
    return begin(txn, database, 0);
}

int ff_txn_commit(ff_txn_t *txn) {
    MDB_txn *mdb = g_steal_pointer(&txn->mdb);
    return txn->writes ? ff_files_commit(&txn->database->files, mdb) : mdb_txn_commit(mdb);
}

void ff_txn_end(ff_txn_t *txn) {
    g_clear_pointer(&txn->mdb, mdb_txn_abort);
    at_work = NULL;
}

uint64_t ff_txn_count(const ff_txn_t *txn, ff_table_t table) {
    MDB_stat figures = {0};
    mdb_stat(txn->mdb, txn->tables[table], &figures);
    return figures.ms_entries;
}

int ff_txn_each(const ff_txn_t *txn, ff_table_t table,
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

uint64_t ff_txn_get_number(const ff_txn_t *txn, ff_table_t table, MDB_val key) {
    uint64_t number = 0;
    MDB_val value;
    if (mdb_get(txn->mdb, txn->tables[table], &key, &value) == 0 && value.mv_size == sizeof number)
        memcpy(&number, value.mv_data, sizeof number);
    return GUINT64_FROM_BE(number);
}

int ff_txn_put_number(const ff_txn_t *txn, ff_table_t table, MDB_val key, uint64_t number) {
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

static int open_tables(ff_database_t *database, bool create) {
    g_auto(ff_txn_t) txn = {0};
    int status = create ? ff_txn_write(&txn, database) : ff_txn_read(&txn, database);
    if (status == 0)
        status = check_format(txn.mdb);
    for (ff_table_t table = 0; status == 0 && table < FF_TABLE_COUNT; table++)
        status = mdb_dbi_open(txn.mdb, table_names[table], create ? MDB_CREATE : 0, &database->tables[table]);
    if (status == 0 && create)
        status = mdb_put(txn.mdb, txn.tables[FF_TABLE_META], &FF_NAME(FORMAT_KEY), &FF_NAME(FORMAT), 0);
    if (status != 0)
        return status;
    /* Only a commit keeps the handles open. */
    return create ? ff_txn_commit(&txn) : mdb_txn_commit(g_steal_pointer(&txn.mdb));
}

static const char *describe(int status) {
    switch (status) {
    case FF_STATUS_TRUNCATED:
        return "data.mdb is truncated; remove it to start afresh";
    case FF_STATUS_OTHER_FORMAT:
        return "its format is not version " FORMAT ", which this framefold reads; use another directory";
    case FF_STATUS_IN_USE:
        return "it is in use";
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

static bool check(const char *directory, const char *action, int status, GError **error) {
    return status == 0 || FF_FAIL(error, FF_ERROR_STORE, "cannot %s the store in %s: %s", action, directory,
                                  describe(status));
}

bool ff_database_check(const ff_database_t *database, const char *action, int status, GError **error) {
    return check(database->directory, action, status, error);
}

static void close_database(ff_database_t *database) {
    ff_files_close(&database->files);
    g_free(database->directory);
    g_free(database);
}

/* A directory may have two names, and a name may come to mean another directory. */
static bool is_in(const ff_database_t *database, const char *directory) {
    struct stat held;
    struct stat named;
    return fstat(database->files.directory, &held) == 0 && stat(directory, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static ff_database_t *find_open(const char *directory) {
    for (GSList *node = open_databases; node; node = node->next) {
        ff_database_t *database = node->data;
        if (database->opener == getpid() && is_in(database, directory))
            return database;
    }
    return NULL;
}

static int find_or_open(const char *directory, ff_database_t **found) {
    *found = find_open(directory);
    if (*found) {
        (*found)->users++;
        return 0;
    }
    ff_database_t *database = g_new(ff_database_t, 1);
    *database = (ff_database_t){.directory = g_strdup(directory), .opener = getpid(), .users = 1};
    at_work = directory;
    int status = ff_files_open(&database->files, directory, false);
    at_work = NULL;
    if (status == 0)
        status = open_tables(database, false);
    if (status == MDB_NOTFOUND) /* only a store that lacks a table waits for the write lock */
        status = open_tables(database, true);
    if (status != 0) {
        close_database(database);
        return status;
    }
    open_databases = g_slist_prepend(open_databases, database);
    *found = database;
    return 0;
}

ff_database_t *ff_database_acquire(const char *directory, GError **error) {
    ff_database_t *database = NULL;
    char resolved[PATH_MAX];
    int status = 0;
    if (g_mkdir_with_parents(directory, 0777) != 0 || !realpath(directory, resolved)) {
        status = errno;
    } else {
        G_LOCK(open_databases);
        status = find_or_open(resolved, &database);
        G_UNLOCK(open_databases);
    }
    check(directory, "open", status, error);
    return database;
}

void ff_database_release(ff_database_t *database) {
    G_LOCK(open_databases);
    if (--database->users == 0) {
        open_databases = g_slist_remove(open_databases, database);
        close_database(database);
    }
    G_UNLOCK(open_databases);
}

bool ff_database_compact(const char *directory, GError **error) {
    ff_files_t files;
    at_work = directory;
    int status = ff_files_open(&files, directory, true);
    if (status == 0)
        status = ff_files_compact(&files);
    ff_files_close(&files);
    at_work = NULL;
    return check(directory, "compact", status, error);
}

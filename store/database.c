#include "store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FORMAT "1"
#define FORMAT_KEY "format"

/* Address space only: the file grows as it is written. */
#define MAP_BYTES ((size_t)256 << 30)

enum {
    MAX_TABLES = 16,
    MAX_READERS = 1024,
    /* Our own statuses, apart from errno's and LMDB's. */
    TRUNCATED = -1,
    OTHER_FORMAT = -2,
};

static const char *const table_names[FF_TABLE_COUNT] = {
    [FF_TABLE_META] = "meta",
    [FF_TABLE_RESULTS] = "results",
    [FF_TABLE_HISTORY] = "history",
};

G_LOCK_DEFINE_STATIC(open_databases);
static GSList *open_databases;

static int data_file(MDB_env *env) {
    int fd = -1;
    mdb_env_get_fd(env, &fd);
    return fd;
}

/* How many bytes of the pages in use lie past the end of the file, whose size goes to `size`. */
static off_t missing_bytes(MDB_env *env, off_t *size) {
    MDB_envinfo info;
    MDB_stat pages;
    struct stat file = {0};
    mdb_env_info(env, &info);
    mdb_env_stat(env, &pages);
    fstat(data_file(env), &file);
    *size = file.st_size;
    return MAX((off_t)((info.me_last_pgno + 1) * pages.ms_psize) - file.st_size, 0);
}

static int begin(ff_txn_t *txn, ff_database_t *database, unsigned flags) {
    *txn = (ff_txn_t){.tables = database->tables};
    return mdb_txn_begin(database->env, NULL, flags, &txn->mdb);
}

int ff_txn_read(ff_txn_t *txn, ff_database_t *database) {
    return begin(txn, database, MDB_RDONLY);
}

int ff_txn_write(ff_txn_t *txn, ff_database_t *database) {
    return begin(txn, database, 0);
}

void ff_txn_end(ff_txn_t *txn) {
    g_clear_pointer(&txn->mdb, mdb_txn_abort);
}

int ff_txn_put_number(const ff_txn_t *txn, ff_table_t table, MDB_val key, uint64_t number) {
    number = GUINT64_TO_BE(number);
    return mdb_put(txn->mdb, txn->tables[table], &key, &(MDB_val){sizeof number, &number}, 0);
}

int ff_txn_commit(ff_txn_t *txn) {
    MDB_env *env = mdb_txn_env(txn->mdb);
    int status = mdb_txn_commit(g_steal_pointer(&txn->mdb));
    /* LMDB does not write last pages that it freed again at once. That must not look like truncation. */
    off_t size = 0;
    off_t missing = missing_bytes(env, &size);
    if (missing > 0)
        fallocate(data_file(env), 0, size, missing);
    return status;
}

static int open_environment(ff_database_t *database) {
    int status = mdb_env_create(&database->env);
    if (status != 0)
        return status;
    mdb_env_set_mapsize(database->env, MAP_BYTES);
    mdb_env_set_maxdbs(database->env, MAX_TABLES);
    mdb_env_set_maxreaders(database->env, MAX_READERS);
    status = mdb_env_open(database->env, database->directory, MDB_NOTLS, 0666);
    if (status != 0)
        return status;
    fcntl(data_file(database->env), F_SETFD, FD_CLOEXEC);

    /* Reading past the end of the file would be a SIGBUS. */
    off_t size = 0;
    if (missing_bytes(database->env, &size) > 0)
        return TRUNCATED;
    /* A process that was killed while reading would otherwise make the file grow for ever. */
    return mdb_reader_check(database->env, NULL);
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
    return is_ours ? 0 : OTHER_FORMAT;
}

static int open_tables(ff_database_t *database, bool create) {
    g_auto(ff_txn_t) txn = {0};
    int status = begin(&txn, database, create ? 0 : MDB_RDONLY);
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
    case TRUNCATED:
        return "data.mdb is truncated; remove it to start afresh";
    case OTHER_FORMAT:
        return "its format is not version " FORMAT ", which this framefold reads; use another directory";
    case MDB_INVALID:
    case MDB_VERSION_MISMATCH:
        return "data.mdb is damaged, or is not framefold's";
    default:
        return mdb_strerror(status);
    }
}

static void close_database(ff_database_t *database) {
    mdb_env_close(database->env);
    g_free(database->directory);
    g_free(database);
}

static int find_or_open(const char *directory, ff_database_t **found) {
    for (GSList *node = open_databases; node; node = node->next) {
        ff_database_t *database = node->data;
        if (g_str_equal(database->directory, directory)) {
            database->users++;
            *found = database;
            return 0;
        }
    }
    ff_database_t *database = g_new(ff_database_t, 1);
    *database = (ff_database_t){.directory = g_strdup(directory), .users = 1};
    int status = open_environment(database);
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
    if (!database)
        g_set_error(error, FF_ERROR, FF_ERROR_STORE, "cannot open the store in %s: %s", directory,
                    describe(status));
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

bool ff_database_check(const ff_database_t *database, const char *action, int status, GError **error) {
    return status == 0 || FF_FAIL(error, FF_ERROR_STORE, "cannot %s the store in %s: %s", action,
                                  database->directory, describe(status));
}

#include "store/upkeep.h"

#include "store/eviction.h"
#include "store/internal.h"
#include "store/quota.h"
#include "store/record.h"
#include "store/uses.h"

static int read_info(ff_database_t *database, ff_store_info_t *info) {
    g_auto(ff_txn_t) txn = {0};
    ff_quota_t quota;
    int status = ff_quota_read(&quota, &txn, database);
    if (status != 0)
        return status;
    *info = (ff_store_info_t){
        .records = ff_txn_count(&txn, FF_TABLE_RESULTS) + ff_txn_count(&txn, FF_TABLE_MEMOS),
        .facts = ff_txn_count(&txn, FF_TABLE_HISTORY),
        .labels = ff_txn_count(&txn, FF_TABLE_LABELS),
        .label_entries = ff_txn_count(&txn, FF_TABLE_LABEL_ENTRIES),
        .size = ff_quota_size(&quota),
        .max_size = quota.max_size,
        .file_size = ff_files_size(&database->files),
    };
    return 0;
}

bool ff_store_info(ff_store_t *store, ff_store_info_t *info, GError **error) {
    return ff_store_flush(store, error) &&
           ff_database_check(store->database->directory, "read", read_info(store->database, info), error);
}

typedef struct {
    const ff_txn_t *txn;
    ff_store_table_t table;
    uint64_t damaged;
} audit_t;

/* Begins `txn`, which keeps the pages from being used again meanwhile. */
static int check_pages(ff_txn_t *txn, ff_database_t *database) {
    int status = ff_txn_read(txn, database);
    return status == 0 && !ff_pages_are_sound(ff_files_data(&database->files)) ? MDB_CORRUPTED : status;
}

static bool has_checksums(ff_store_table_t table) {
    return table != FF_TABLE_META && table != FF_TABLE_USES && table != FF_TABLE_HISTORY;
}

/* A damaged branch page hides entries from a search, though a walk still finds them. */
static void audit_entry(MDB_val key, MDB_val value, void *context) {
    audit_t *audit = context;
    MDB_val found;
    MDB_val payload;
    if (mdb_get(audit->txn->mdb, audit->txn->tables[audit->table], &key, &found) != 0 ||
        (has_checksums(audit->table) && !ff_record_open(key, value, &payload)))
        audit->damaged++;
}

bool ff_store_verify(ff_store_t *store, uint64_t *damaged, GError **error) {
    if (!ff_store_flush(store, error))
        return false;
    g_auto(ff_txn_t) txn = {0};
    audit_t audit = {.txn = &txn};
    int status = check_pages(&txn, store->database);
    for (; status == 0 && audit.table < FF_TABLE_COUNT; audit.table++)
        status = ff_txn_each(&txn, audit.table, audit_entry, &audit);
    *damaged = audit.damaged;
    return ff_database_check(store->database->directory, "verify", status, error);
}

/* Returns a status. */
typedef int edit_t(ff_quota_t *quota, ff_store_table_t table);

/* Applies `edit`, if there is one, to the results and the memos; sets the cap, unless that is 0; evicts. */
static bool maintain(ff_store_t *store, const char *action, edit_t *edit, uint64_t cap, GError **error) {
    if (!ff_store_flush(store, error))
        return false;
    g_auto(ff_txn_t) txn = {0};
    ff_quota_t quota;
    int status = edit ? check_pages(&txn, store->database) : 0;
    ff_txn_end(&txn);
    if (status == 0)
        status = ff_quota_edit(&quota, &txn, store->database);
    for (ff_store_table_t table = FF_TABLE_RESULTS; edit && status == 0 && table <= FF_TABLE_MEMOS; table++)
        status = edit(&quota, table);
    if (status == 0) {
        quota.max_size = cap ? cap : quota.max_size;
        status = ff_quota_commit(&quota);
    }
    ff_txn_end(&txn);
    if (status == 0)
        status = ff_uses_absorb_log(store->database);
    if (status == 0)
        status = ff_evict(store->database);
    return ff_database_check(store->database->directory, action, status, error);
}

/* A record whose key is damaged would never be replaced. */
static int remove_damaged(ff_quota_t *quota, ff_store_table_t table) {
    const ff_txn_t *txn = quota->txn;
    g_autoptr(MDB_cursor) cursor = NULL;
    int status = mdb_cursor_open(txn->mdb, txn->tables[table], &cursor);
    MDB_val key;
    MDB_val record;
    MDB_val payload;
    for (uint64_t left = ff_txn_count(txn, table); status == 0 && left > 0; left--) {
        status = mdb_cursor_get(cursor, &key, &record, MDB_NEXT);
        if (status != 0 || ff_record_open(key, record, &payload))
            continue;
        mdb_del(txn->mdb, txn->tables[FF_TABLE_USES], &key, NULL);
        status = mdb_cursor_del(cursor, 0);
    }
    return status == 0 ? ff_quota_recount(quota, table) : status;
}

static int remove_all(ff_quota_t *quota, ff_store_table_t table) {
    const ff_store_table_t tables[] = {table, FF_TABLE_USES, FF_TABLE_HISTORY};
    int status = 0;
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(tables); i++)
        status = mdb_drop(quota->txn->mdb, quota->txn->tables[tables[i]], 0);
    quota->bytes[table] = 0;
    return status;
}

bool ff_store_set_max_size(ff_store_t *store, uint64_t bytes, GError **error) {
    return maintain(store, "set the cap of", NULL, CLAMP(bytes, 1, FF_LARGEST_MAX_SIZE), error);
}

bool ff_store_trim(ff_store_t *store, GError **error) {
    return maintain(store, "trim", remove_damaged, 0, error);
}

bool ff_store_clear(ff_store_t *store, GError **error) {
    ff_files_release_spare(&store->database->files);
    return maintain(store, "clear", remove_all, 0, error);
}

bool ff_store_compact(const char *directory, GError **error) {
    return ff_database_check(directory, "compact", ff_database_compact(directory), error);
}

#include "store/upkeep.h"

#include "store/eviction.h"
#include "store/quota.h"
#include "store/record.h"
#include "store/uses.h"

bool ff_store_info(ff_store_t *store, ff_store_info_t *info, GError **error) {
    g_auto(ff_quota_t) quota = {0};
    if (!ff_store_flush(store, error) ||
        !ff_database_check(store->directory, "read", ff_quota_begin(&quota, store, ff_txn_read), error))
        return false;
    *info = (ff_store_info_t){
        .records = ff_quota_records(&quota),
        .facts = ff_txn_count(&quota.txn, FF_TABLE_HISTORY),
        .labels = ff_txn_count(&quota.txn, FF_TABLE_LABELS),
        .label_entries = ff_txn_count(&quota.txn, FF_TABLE_LABEL_ENTRIES),
        .size = ff_quota_size(&quota, FF_TABLE_RESULTS),
        .max_size = quota.max_size,
        .file_size = ff_files_size(&store->files),
    };
    return true;
}

/* Begins `txn`, which keeps the pages from being used again meanwhile. */
static int check_pages(ff_txn_t *txn, ff_store_t *store) {
    int status = ff_txn_read(txn, store);
    return status == 0 && !ff_pages_are_sound(ff_files_data(&store->files)) ? MDB_CORRUPTED : status;
}

bool ff_store_verify(ff_store_t *store, uint64_t *damaged, GError **error) {
    if (!ff_store_flush(store, error))
        return false;
    *damaged = 0;
    g_auto(ff_txn_t) txn = {0};
    int status = check_pages(&txn, store);
    for (ff_store_table_t table = 0; status == 0 && table < FF_TABLE_COUNT; table++) {
        bool has_checksums = table != FF_TABLE_META && table != FF_TABLE_USES && table != FF_TABLE_HISTORY;
        g_auto(ff_walk_t) walk = {0};
        MDB_val found;
        /* A changed key in a branch page hides entries from a search, though a walk still finds them. */
        FF_WALK_ALL (&walk, &txn, table)
            *damaged += mdb_get(txn.mdb, txn.tables[table], &walk.key, &found) != 0 ||
                        (has_checksums && !ff_record_open(walk.key, walk.record, &found));
        status = ff_walk_status(&walk);
    }
    return ff_database_check(store->directory, "verify", status, error);
}

/* Returns a status. */
typedef int edit_t(const ff_txn_t *txn, ff_store_table_t table);

/* Applies `edit`, if there is one, to the results and the memos; sets the cap, unless that is 0; evicts. */
static bool maintain(ff_store_t *store, const char *action, edit_t *edit, uint64_t cap, GError **error) {
    if (!ff_store_flush(store, error))
        return false;
    ff_quota_t quota = {0};
    int status = edit ? check_pages(&quota.txn, store) : 0;
    ff_quota_end(&quota);
    if (status == 0)
        status = ff_quota_begin(&quota, store, ff_txn_write);
    for (ff_store_table_t table = FF_TABLE_RESULTS; edit && status == 0 && table <= FF_TABLE_MEMOS; table++)
        status = edit(&quota.txn, table);
    if (edit && status == 0)
        status = ff_quota_recount(&quota);
    quota.max_size = cap ? cap : quota.max_size;
    if (status == 0)
        status = ff_quota_commit(&quota);
    ff_quota_end(&quota);
    if (status == 0)
        status = ff_uses_absorb_log(store);
    return ff_database_check(store->directory, action, status == 0 ? ff_evict(store) : status, error);
}

/* A record whose key is damaged would never be replaced. */
static int remove_damaged(const ff_txn_t *txn, ff_store_table_t table) {
    g_auto(ff_walk_t) walk = {0};
    MDB_val payload;
    FF_WALK_ALL (&walk, txn, table) {
        if (ff_record_open(walk.key, walk.record, &payload))
            continue;
        mdb_del(txn->mdb, txn->tables[FF_TABLE_USES], &walk.key, NULL);
        ff_walk_delete(&walk);
    }
    return ff_walk_status(&walk);
}

static int remove_all(const ff_txn_t *txn, ff_store_table_t table) {
    const ff_store_table_t tables[] = {table, FF_TABLE_USES, FF_TABLE_HISTORY};
    int status = 0;
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(tables); i++)
        status = mdb_drop(txn->mdb, txn->tables[tables[i]], 0);
    return status;
}

bool ff_store_set_max_size(ff_store_t *store, uint64_t bytes, GError **error) {
    return maintain(store, "set the cap of", NULL, CLAMP(bytes, 1, FF_LARGEST_MAX_SIZE), error);
}

bool ff_store_trim(ff_store_t *store, GError **error) {
    return maintain(store, "trim", remove_damaged, 0, error);
}

bool ff_store_clear(ff_store_t *store, GError **error) {
    ff_files_release_spare(&store->files);
    return maintain(store, "clear", remove_all, 0, error);
}

bool ff_store_compact(const char *directory, GError **error) {
    return ff_database_check(directory, "compact", ff_database_compact(directory), error);
}

#include "store/upkeep.h"

#include "store/eviction.h"
#include "store/internal.h"
#include "store/ledger.h"
#include "store/record.h"
#include "store/uses.h"

static int read_info(ff_database_t *database, ff_store_info_t *info) {
    g_auto(ff_txn_t) txn = {0};
    ff_ledger_t ledger;
    int status = ff_ledger_read(&ledger, &txn, database);
    if (status != 0)
        return status;
    *info = (ff_store_info_t){
        .records = ff_txn_count(&txn, FF_TABLE_RESULTS),
        .facts = ff_txn_count(&txn, FF_TABLE_HISTORY),
        .labels = ff_txn_count(&txn, FF_TABLE_LABELS),
        .label_entries = ff_txn_count(&txn, FF_TABLE_LABEL_ENTRIES),
        .size = ff_ledger_size(&ledger),
        .max_size = ledger.max_size,
        .file_size = ff_files_size(&database->files),
    };
    return 0;
}

bool ff_store_info(ff_store_t *store, ff_store_info_t *info, GError **error) {
    return ff_store_flush(store, error) &&
           ff_database_check(store->database, "read", read_info(store->database, info), error);
}

typedef struct {
    const ff_txn_t *txn;
    ff_table_t table;
    uint64_t damaged;
} audit_t;

static void audit_pages(G_GNUC_UNUSED MDB_val key, MDB_val record, void *context) {
    audit_t *audit = context;
    audit->damaged += !ff_record_may_be_freed(audit->txn, record);
}

static int check_pages(const ff_txn_t *txn, ff_table_t table) {
    audit_t audit = {.txn = txn};
    int status = ff_txn_each(txn, table, audit_pages, &audit);
    return audit.damaged > 0 ? MDB_CORRUPTED : status;
}

static bool has_checksums(ff_table_t table) {
    return table == FF_TABLE_RESULTS || table == FF_TABLE_LABELS || table == FF_TABLE_LABEL_ENTRIES ||
           table == FF_TABLE_LABEL_BODIES;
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
    int status = ff_txn_read(&txn, store->database);
    for (ff_table_t table = 0; status == 0 && table < FF_TABLE_COUNT; table++)
        status = has_checksums(table) ? check_pages(&txn, table) : 0;
    for (; status == 0 && audit.table < FF_TABLE_COUNT; audit.table++)
        status = ff_txn_each(&txn, audit.table, audit_entry, &audit);
    *damaged = audit.damaged;
    return ff_database_check(store->database, "verify", status, error);
}

/* Returns a status. */
typedef int amendment_t(ff_ledger_t *ledger, uint64_t argument);

static int commit_amendment(ff_database_t *database, amendment_t *amendment, uint64_t argument) {
    g_auto(ff_txn_t) txn = {0};
    ff_ledger_t ledger;
    int status = ff_ledger_edit(&ledger, &txn, database);
    if (status == 0)
        status = amendment(&ledger, argument);
    return status == 0 ? ff_ledger_commit(&ledger) : status;
}

static bool amend(ff_store_t *store, const char *action, amendment_t *amendment, uint64_t argument,
                  GError **error) {
    if (!ff_store_flush(store, error))
        return false;
    int status = commit_amendment(store->database, amendment, argument);
    if (status == 0)
        status = ff_uses_absorb_log(store->database);
    if (status == 0)
        status = ff_evict(store->database);
    return ff_database_check(store->database, action, status, error);
}

static int set_cap(ff_ledger_t *ledger, uint64_t bytes) {
    ledger->max_size = CLAMP(bytes, 1, FF_LARGEST_MAX_SIZE);
    return 0;
}

/* A record whose key is damaged would never be replaced. */
static int remove_damaged(const ff_txn_t *txn) {
    g_autoptr(MDB_cursor) cursor = NULL;
    int status = mdb_cursor_open(txn->mdb, txn->tables[FF_TABLE_RESULTS], &cursor);
    MDB_val key;
    MDB_val record;
    MDB_val payload;
    for (uint64_t left = ff_txn_count(txn, FF_TABLE_RESULTS); status == 0 && left > 0; left--) {
        status = mdb_cursor_get(cursor, &key, &record, MDB_NEXT);
        if (status != 0 || ff_record_open(key, record, &payload))
            continue;
        mdb_del(txn->mdb, txn->tables[FF_TABLE_USES], &key, NULL);
        status = mdb_cursor_del(cursor, 0);
    }
    return status;
}

static int tidy(ff_ledger_t *ledger, G_GNUC_UNUSED uint64_t argument) {
    int status = check_pages(ledger->txn, FF_TABLE_RESULTS);
    if (status == 0)
        status = remove_damaged(ledger->txn);
    return status == 0 ? ff_ledger_recount(ledger) : status;
}

static int empty_tables(ff_ledger_t *ledger, G_GNUC_UNUSED uint64_t argument) {
    static const ff_table_t tables[] = {FF_TABLE_RESULTS, FF_TABLE_USES, FF_TABLE_HISTORY};
    int status = check_pages(ledger->txn, FF_TABLE_RESULTS);
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(tables); i++)
        status = mdb_drop(ledger->txn->mdb, ledger->txn->tables[tables[i]], 0);
    ledger->record_bytes = 0;
    return status;
}

bool ff_store_set_max_size(ff_store_t *store, uint64_t bytes, GError **error) {
    return amend(store, "set the cap of", set_cap, bytes, error);
}

bool ff_store_trim(ff_store_t *store, GError **error) {
    return amend(store, "trim", tidy, 0, error);
}

bool ff_store_clear(ff_store_t *store, GError **error) {
    ff_files_release_spare(&store->database->files);
    return amend(store, "clear", empty_tables, 0, error);
}

bool ff_store_compact(const char *directory, GError **error) {
    return ff_database_compact(directory, error);
}

#include "store/store.h"

#include "store/record.h"
#include "store/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

G_LOCK_DEFINE_STATIC(open_stores);
static GSList *open_stores;
static _Atomic bool default_was_named;

char *ff_store_directory(const char *named) {
    g_autofree char *standard = g_build_filename(g_get_user_cache_dir(), "framefold", NULL);
    if (g_strcmp0(named, standard) == 0)
        default_was_named = true;
    return g_strdup(named ? named : standard);
}

/* Machines that share a home folder would share the store, but not its locks. */
static bool is_default_on_network(const char *directory) {
    /* NFS, SMB, CIFS, SMB2, the two AFS, Ceph, Lustre, GPFS and BeeGFS. */
    static const uint32_t types[] = {0x6969,     0x517b,     0xff534d42, 0xfe534d42, 0x5346414f,
                                     0x6b414653, 0x00c36400, 0x0bd00bd0, 0x47504653, 0x19830326};
    g_autofree char *standard = ff_store_directory(NULL);
    struct statfs system;
    bool found = false;
    if (!default_was_named && g_str_equal(directory, standard) && statfs(directory, &system) == 0)
        for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
            found |= (uint32_t)system.f_type == types[i];
    return found;
}

/* A directory may have two names, and a name may come to mean another directory. */
static int compare_place(const void *element, const void *directory) {
    const ff_store_t *store = element;
    struct stat held;
    struct stat named;
    return store->opener != getpid() || fstat(store->files.directory, &held) != 0 ||
           stat(directory, &named) != 0 || held.st_dev != named.st_dev || held.st_ino != named.st_ino;
}

static int find_or_open(const char *directory, ff_store_t **store) {
    GSList *found = g_slist_find_custom(open_stores, directory, compare_place);
    int status = found ? 0 : ff_database_open(directory, store);
    if (status != 0 && status != FF_STATUS_LOCKED) {
        ff_database_close(*store);
        g_clear_pointer(store, g_free);
        return status;
    }
    if (!found) {
        (*store)->opener = getpid();
        (*store)->writer = ff_store_writer_new(*store, status);
        found = open_stores = g_slist_prepend(open_stores, *store);
    }
    *store = found->data;
    (*store)->users++;
    return 0;
}

ff_store_t *ff_store_open(const char *directory, GError **error) {
    ff_store_t *store = NULL;
    char resolved[PATH_MAX];
    int status = g_mkdir_with_parents(directory, 0777) == 0 && realpath(directory, resolved) ? 0 : errno;
    G_LOCK(open_stores);
    if (status == 0)
        status = is_default_on_network(directory) ? FF_STATUS_NETWORK : find_or_open(resolved, &store);
    G_UNLOCK(open_stores);
    ff_database_check(directory, "open", status, error);
    return store;
}

/* A store that cannot be closed yet stays in the list, for the next user or until the process ends. */
void ff_store_destroy(ff_store_t *store) {
    if (!store)
        return;
    ff_store_writer_flush(store->writer);
    G_LOCK(open_stores);
    if (--store->users == 0 && ff_database_close(store)) {
        open_stores = g_slist_remove(open_stores, store);
        ff_store_writer_destroy(store->writer);
        g_free(store);
    }
    G_UNLOCK(open_stores);
}

static GBytes *get(ff_store_t *store, ff_store_table_t table, const ff_digest_t *key) {
    GBytes *payload = ff_store_writer_find(store->writer, table, FF_VALUE(key));
    g_auto(ff_txn_t) txn = {0};
    MDB_val stored;
    if (!payload && ff_txn_read(&txn, store) == 0 &&
        ff_record_get(&txn, table, FF_VALUE(key), &stored) == 0) {
        payload = g_bytes_new(stored.mv_data, stored.mv_size);
        ff_txn_note_read(&txn, stored.mv_data, false);
    }
    if (payload)
        ff_store_writer_add_hit(store->writer, key);
    return payload;
}

GBytes *ff_store_get(ff_store_t *store, const ff_digest_t *key) {
    return get(store, FF_TABLE_RESULTS, key);
}

GBytes *ff_store_get_memo(ff_store_t *store, const ff_digest_t *key) {
    return get(store, FF_TABLE_MEMOS, key);
}

void ff_store_put(ff_store_t *store, const ff_digest_t *key, GBytes *result) {
    ff_store_writer_put(store->writer, FF_TABLE_RESULTS, FF_VALUE(key), result);
}

void ff_store_put_memo(ff_store_t *store, const ff_digest_t *key, GBytes *memo) {
    ff_store_writer_put(store->writer, FF_TABLE_MEMOS, FF_VALUE(key), memo);
}

bool ff_store_check_writes(ff_store_t *store, GError **error) {
    int status = ff_store_writer_take_failure(store->writer);
    if (status == 0 && store->is_open)
        status = ff_files_check_present(&store->files);
    return ff_database_check(store->directory, "write to", status, error);
}

bool ff_store_flush(ff_store_t *store, GError **error) {
    ff_store_writer_flush(store->writer);
    return ff_store_check_writes(store, error);
}

const char *ff_store_blame_crash(void) {
    return ff_database_blame_crash();
}

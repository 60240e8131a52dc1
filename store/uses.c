#include "store/uses.h"

#include <fcntl.h>
#include <unistd.h>

#define LOG "uses.log"

enum {
    MAX_LOG_BYTES = 256 << 10,
};

static int write_use(const ff_txn_t *txn, const ff_use_t *use) {
    MDB_val key = FF_VALUE(&use->key);
    MDB_val record;
    ff_time_t time = GUINT64_FROM_BE(use->big_endian_time);
    bool is_there = mdb_get(txn->mdb, txn->tables[FF_TABLE_RESULTS], &key, &record) == 0 ||
                    mdb_get(txn->mdb, txn->tables[FF_TABLE_MEMOS], &key, &record) == 0;
    return is_there && time > ff_txn_get_number(txn, FF_TABLE_USES, key)
               ? ff_txn_put_number(txn, FF_TABLE_USES, key, time)
               : 0;
}

int ff_uses_log(ff_store_t *store, const ff_use_t *uses, size_t count) {
    int fd = openat(store->files.directory, LOG, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return 0;
    ssize_t written = write(fd, uses, count * sizeof *uses);
    off_t end = lseek(fd, 0, SEEK_CUR);
    close(fd);
    /* After a torn entry, no later one could be read. */
    bool is_due = written > 0 && (end > MAX_LOG_BYTES || end % (off_t)sizeof *uses != 0);
    return is_due ? ff_uses_absorb_log(store) : 0;
}

int ff_uses_absorb_log(ff_store_t *store) {
    g_autofree char *path = g_build_filename(store->directory, LOG, NULL);
    g_autofree ff_use_t *uses = NULL;
    size_t size = 0;
    g_auto(ff_txn_t) txn = {0};
    int status = ff_txn_write(&txn, store);
    if (status != 0 || !g_file_get_contents(path, (char **)&uses, &size, NULL))
        return status;
    unlink(path);
    for (size_t i = 0; status == 0 && i < size / sizeof *uses; i++)
        status = write_use(&txn, &uses[i]);
    return status == 0 ? ff_txn_commit(&txn) : status;
}

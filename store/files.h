/* The files of a store's directory, and the care that LMDB does not take of them. Private to store/.
 *
 * A status is 0, an errno, one of LMDB's codes, or one of those below. */
#pragma once

#include <lmdb.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    FF_STATUS_TRUNCATED = -1,
    FF_STATUS_OTHER_FORMAT = -2,
    FF_STATUS_IN_USE = -3,
    FF_STATUS_PID_TAKEN = -4,
    FF_STATUS_LOCKED = -5,
    FF_STATUS_REMOVED = -6,
    FF_STATUS_NETWORK = -7,
    FF_STATUS_NO_ROOM = -8,
};

typedef struct {
    int directory; /* the owner opens it; it is locked with flock() until ff_files_close() */
    MDB_env *env;
} ff_files_t;

/* With `alone`, it fails if anybody has the store open, and keeps all others out. After FF_STATUS_LOCKED,
 * which comes at the monotonic `deadline`, it may be called again. Call ff_files_close() even if it fails. */
int ff_files_open(ff_files_t *files, const char *path, bool alone, int64_t deadline);
void ff_files_close(ff_files_t *files);

/* The descriptor of data.mdb. */
int ff_files_data(const ff_files_t *files);

/* FF_STATUS_REMOVED if the directory no longer holds the data.mdb that we have open. */
int ff_files_check_present(const ff_files_t *files);

/* Commits a write transaction, and frees it in any case. */
int ff_files_commit(const ff_files_t *files, MDB_txn *txn);

/* LMDB needs new pages even to delete. A spare file holds room for them, so that a store on a full disk can
 * be cleared. */
void ff_files_keep_spare(const ff_files_t *files);
void ff_files_release_spare(const ff_files_t *files);

/* Replaces data.mdb by a copy without free pages. The files must have been opened `alone`, and are then good
 * only for closing. */
int ff_files_compact(const ff_files_t *files);

/* The length of data.mdb. */
size_t ff_files_size(const ff_files_t *files);

/* A cache of bytes by key, in LMDB, with a size cap. format.h describes the format.
 *
 * The directory must be on a local file system. Any number of processes may have it open. Every function is
 * thread-safe, and none waits for another process's lock for more than a few seconds.
 *
 * LMDB trusts its own page headers, so damage to those can raise a signal. The library installs no handler;
 * a program may, with ff_store_blame_crash(). */
#pragma once

#include "proto/key.h"

typedef struct ff_store ff_store_t;

/* The directory that the user named, or the default one if that is NULL. The caller frees it. Naming the
 * default one lets this process open it on a network file system. */
char *ff_store_directory(const char *named);

/* Creates the directory and the store if they are missing. A process has one handle for a directory, which
 * counts its users. Fails with FF_ERROR_STORE, also if the files are truncated, foreign or of another format
 * version, or if the default directory, which nobody named, is on a network file system. A store that stays
 * locked opens all the same: it misses until the lock is free, and ff_store_check_writes() says why. */
ff_store_t *ff_store_open(const char *directory, GError **error);

/* Once for each ff_store_open(). Writes what is pending; ff_store_flush() tells whether that works. */
void ff_store_destroy(ff_store_t *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_store_t, ff_store_destroy)

/* A job's outcome. NULL if there is no such record, or it is damaged. A hit puts off the record's eviction.
 */
GBytes *ff_store_get(ff_store_t *store, const ff_digest_t *key);

/* Adds or replaces a record, which ff_store_get() on this object finds at once. A background thread writes
 * records in batches, so other processes see them a moment later. Blocks only if the disk is far behind.
 * One that has more than FF_MAX_BODY_BYTES, or is too large for the cap, is never written. */
void ff_store_put(ff_store_t *store, const ff_digest_t *key, GBytes *result);

/* The same for memos, which have a table of their own under the same cap. */
GBytes *ff_store_get_memo(ff_store_t *store, const ff_digest_t *key);
void ff_store_put_memo(ff_store_t *store, const ff_digest_t *key, GBytes *memo);

/* Fails with FF_ERROR_STORE if a batch was lost since the last check, which harms nothing stored before it;
 * and each time once data.mdb has been removed or replaced. It does not wait for the disk. */
bool ff_store_check_writes(ff_store_t *store, GError **error);

/* Returns when all that was put is on disk, and then checks the writes. */
bool ff_store_flush(ff_store_t *store, GError **error);

/* For the handler of a crash: the directory of the store whose damage explains it, or NULL. */
const char *ff_store_blame_crash(void);

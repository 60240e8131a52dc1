/* A cache of bytes by key, in LMDB, with a size cap. docs/store.md describes the format.
 *
 * The directory must be on a local file system. Any number of processes may have it open, and each of them
 * any number of times. Every function but ff_store_destroy() is thread-safe.
 *
 * LMDB trusts its own page headers, so damage to those can raise a signal. The library installs no handler;
 * a program may, with ff_store_at_work(). */
#pragma once

#include "proto/key.h"

typedef struct ff_store ff_store_t;

/* Creates the directory and the store if they are missing. Fails with FF_ERROR_STORE, also if the files are
 * truncated, foreign or of another format version. */
ff_store_t *ff_store_open(const char *directory, GError **error);

/* Writes what is pending. Call ff_store_flush() first to learn whether that works. */
void ff_store_destroy(ff_store_t *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_store_t, ff_store_destroy)

/* NULL if there is no such record, or it is damaged. A hit puts off the record's eviction. */
GBytes *ff_store_get(ff_store_t *store, const ff_digest_t *key);

/* Adds or replaces a record, which ff_store_get() on this object finds at once. A background thread writes
 * records in batches, so other processes see them a moment later. Blocks only if the disk is far behind.
 * One that has more than FF_MAX_BODY_BYTES, or is too large for the cap, is never written. */
void ff_store_put(ff_store_t *store, const ff_digest_t *key, GBytes *result);

/* Fails with FF_ERROR_STORE if a batch was lost since the last check; what was stored before that batch is
 * unharmed. It does not wait for the disk. */
bool ff_store_check_writes(ff_store_t *store, GError **error);

/* Returns when all that was put is on disk, and then checks the writes. */
bool ff_store_flush(ff_store_t *store, GError **error);

enum {
    FF_SIGNAL_STACK_BYTES = 128 << 10, /* for sigaltstack(), which the background thread calls for itself */
};

/* The directory of the store whose pages the calling thread may be reading, or NULL. Safe in a signal
 * handler. */
const char *ff_store_at_work(void);

/* Changes gather in memory, and a thread writes them in batches. So the broker never waits for the disk or
 * for another process's write lock, and a crash loses only the last moment. Private to store/. */
#pragma once

#include "store/database.h"

typedef struct ff_store_writer ff_store_writer_t;

/* `failure` is the first to be taken, or 0. Flush it before it is destroyed. */
ff_store_writer_t *ff_store_writer_new(ff_store_t *store, int failure);
void ff_store_writer_destroy(ff_store_writer_t *writer);

/* A result, a memo, or a fact with an empty payload. Blocks only if the disk is far behind. */
void ff_store_writer_put(ff_store_writer_t *writer, ff_store_table_t table, MDB_val key, GBytes *payload);
void ff_store_writer_add_hit(ff_store_writer_t *writer, const ff_digest_t *key);

/* The payload, if it was put and is not yet committed. */
GBytes *ff_store_writer_find(ff_store_writer_t *writer, ff_store_table_t table, MDB_val key);

/* Returns when all that came before the call is written or lost. */
void ff_store_writer_flush(ff_store_writer_t *writer);

/* The status of the last batch that was lost since the last call, or 0. */
int ff_store_writer_take_failure(ff_store_writer_t *writer);

/* Changes gather in memory, and a thread writes each batch in one transaction. So the broker never waits for
 * the disk or for another process's write lock, and a crash loses only the last moment. Private to store/. */
#pragma once

#include "store/fact.h"

typedef struct ff_writer ff_writer_t;

ff_writer_t *ff_writer_new(ff_database_t *database);

/* Writes what is pending. */
void ff_writer_destroy(ff_writer_t *writer);

/* These block only if the disk is far behind. */
void ff_writer_add_record(ff_writer_t *writer, const ff_digest_t *key, GBytes *payload);
void ff_writer_add_use(ff_writer_t *writer, const ff_digest_t *key);
void ff_writer_add_fact(ff_writer_t *writer, const ff_fact_t *fact);

/* These see what was added and is not yet committed. */
GBytes *ff_writer_get_record(ff_writer_t *writer, const ff_digest_t *key);
bool ff_writer_has_fact(ff_writer_t *writer, const ff_fact_t *fact);

/* Returns when nothing is pending. */
void ff_writer_flush(ff_writer_t *writer);

/* The status of the last batch that was lost since the last call, or 0. */
int ff_writer_take_failure(ff_writer_t *writer);

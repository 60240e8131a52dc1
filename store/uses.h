/* When each record was last used. Private to store/.
 *
 * Hits are appended to a log, for which a process neither takes the write lock nor syncs.
 * The log moves into the table `uses` when it is long, and before an eviction. A lost use only makes a record
 * look older. */
#pragma once

#include "store/database.h"

typedef struct {
    ff_digest_t key;
    uint64_t big_endian_time;
} ff_use_t;

int ff_uses_log(ff_store_t *store, const ff_use_t *uses, size_t count);

/* Moves the log into the table. */
int ff_uses_absorb_log(ff_store_t *store);

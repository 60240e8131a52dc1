/* Looking after a store. Each function first writes what is pending, works while other processes use the
 * store, and fails with FF_ERROR_STORE. */
#pragma once

#include "store/size.h"
#include "store/store.h"

typedef struct {
    uint64_t records;
    uint64_t facts;
    uint64_t labels;
    uint64_t label_entries;
    uint64_t size; /* what counts against the cap */
    uint64_t max_size;
    uint64_t file_size; /* of data.mdb, with its free pages */
} ff_store_info_t;

bool ff_store_info(ff_store_t *store, ff_store_info_t *info, GError **error);

/* Reads every table, and counts the records that fail their checksum or cannot be found by their key. Fails
 * if a page of LMDB's trees or of its free list is malformed. */
bool ff_store_verify(ff_store_t *store, uint64_t *damaged, GError **error);

/* The cap is kept in the store, so it holds for every process. Evicts if the store is over it. */
bool ff_store_set_max_size(ff_store_t *store, uint64_t bytes, GError **error);

/* Removes damaged records, measures the store anew, and evicts if it is over its cap. */
bool ff_store_trim(ff_store_t *store, GError **error);

/* Removes all records and history, and keeps the labels and the cap. */
bool ff_store_clear(ff_store_t *store, GError **error);

/* Gives free pages back to the file system. Fails, and harms nothing, if anybody has the store open or there
 * is no room for a copy of what it holds. */
bool ff_store_compact(const char *directory, GError **error);

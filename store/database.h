/* The LMDB environment of a store, and its tables. Private to store/. */
#pragma once

#include "proto/error.h"

#include <lmdb.h>

typedef struct {
    char *directory; /* with links resolved */
    MDB_env *env;
    MDB_dbi results;
    unsigned users;
} ff_database_t;

/* LMDB's file locks break if one process opens an environment twice, so a directory's users share one. */
ff_database_t *ff_database_acquire(const char *directory, GError **error);
void ff_database_release(ff_database_t *database);

/* Ends a write transaction: commits it if `status` is 0, and else aborts it. Returns LMDB's status. */
int ff_database_finish(const ff_database_t *database, MDB_txn *txn, int status);

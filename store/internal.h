/* The parts of a store. Private to store/. */
#pragma once

#include "store/database.h"
#include "store/store.h"
#include "store/writer.h"

struct ff_store {
    ff_database_t *database;
    ff_store_writer_t *writer;
    pid_t opener; /* a forked child has none of its locks */
    unsigned users;
    _Atomic unsigned hits;
};

/* The parts of a store. Private to store/.
 *
 * To keep something new, add a table to database.h, and open transactions on `database`. The size cap, `trim`
 * and `clear` touch only `results`, `uses` and `history`. */
#pragma once

#include "store/database.h"
#include "store/store.h"
#include "store/writer.h"

struct ff_store {
    ff_database_t *database;
    ff_writer_t *writer;
};

/* Keeps a store under its cap. Private to store/. */
#pragma once

#include "store/database.h"

/* If the store is over its cap, removes the least recently used records until it is at 90% of it. Does the
 * same to the oldest facts if history is over its share. Returns a status. */
int ff_evict(ff_store_t *store);

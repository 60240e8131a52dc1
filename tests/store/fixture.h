/* A store in the scratch directory, and numbered records for it. */
#pragma once

#include "store/upkeep.h"
#include "tests/store/scratch.h"

#include <criterion/criterion.h>

const char *store_path(void);
const char *data_path(void);
ff_store_t *open_store(void);

ff_digest_t key_of(int number);

/* Some fit in a page, and some need several. */
GBytes *value_of(int number);

void put_range(ff_store_t *store, int first, int end);

/* How many are there. One that is there must be right. */
int count_range(ff_store_t *store, int first, int end);

/* Stores the first `count` records, and closes the store. */
void fill(int count);

/* Damages the first place in data.mdb that holds `pattern`. The store must be closed. */
void flip_last_byte_of(const void *pattern, size_t length);

ff_store_info_t info_of(ff_store_t *store);
uint64_t count_damaged(ff_store_t *store);

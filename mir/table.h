/* A map from text to an index. It copies its keys. */
#pragma once

#include "mir/text.h"
#include "proto/array.h"

/* Free it with g_hash_table_unref(). */
typedef GHashTable ff_table_t;

ff_table_t *ff_table_new(void);

/* FF_NONE if it is absent. */
uint32_t ff_table_find(ff_table_t *table, ff_span_t key);

/* Replaces the index of a key that is there. */
void ff_table_add(ff_table_t *table, ff_span_t key, uint32_t index);

/* The index of `text`. One that is new gets the number of keys before it. */
uint32_t ff_table_intern(ff_table_t *table, const GString *text);

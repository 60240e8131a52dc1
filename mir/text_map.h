/* A map from text to an index. It copies its keys. */
#pragma once

#include "mir/text.h"
#include "proto/array.h"

/* Free it with g_hash_table_unref(). */
typedef GHashTable ff_text_map_t;

ff_text_map_t *ff_text_map_new(void);

/* FF_NONE if it is absent. */
uint32_t ff_text_map_find(ff_text_map_t *map, ff_span_t key);

/* Replaces the index of a key that is there. */
void ff_text_map_add(ff_text_map_t *map, ff_span_t key, uint32_t index);

/* The index of `text`. One that is new gets the number of keys before it. */
uint32_t ff_text_map_intern(ff_text_map_t *map, const GString *text);

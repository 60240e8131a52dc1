#include "mir/text_map.h"

/* Every opcode and every entry of `registers:` is hashed, so a call would count. */
#define XXH_INLINE_ALL
#include <xxhash.h>

static guint hash_span(gconstpointer key) {
    const ff_span_t *span = key;
    return (guint)XXH3_64bits(span->begin, ff_span_length(*span));
}

static gboolean spans_equal(gconstpointer a_key, gconstpointer b_key) {
    return ff_spans_equal(*(const ff_span_t *)a_key, *(const ff_span_t *)b_key);
}

typedef struct {
    ff_span_t key; /* of `text` */
    uint32_t index;
    char text[];
} map_entry_t;

ff_text_map_t *ff_text_map_new(void) {
    return g_hash_table_new_full(hash_span, spans_equal, g_free, NULL);
}

uint32_t ff_text_map_find(ff_text_map_t *map, ff_span_t key) {
    const map_entry_t *entry = g_hash_table_lookup(map, &key);
    return entry ? entry->index : FF_NONE;
}

void ff_text_map_add(ff_text_map_t *map, ff_span_t key, uint32_t index) {
    size_t length = ff_span_length(key);
    map_entry_t *entry = g_malloc(sizeof *entry + length);
    memcpy(entry->text, key.begin, length);
    entry->key = (ff_span_t){entry->text, entry->text + length};
    entry->index = index;
    g_hash_table_add(map, entry);
}

uint32_t ff_text_map_intern(ff_text_map_t *map, const GString *text) {
    ff_span_t key = {text->str, text->str + text->len};
    uint32_t index = ff_text_map_find(map, key);
    if (index == FF_NONE) {
        index = g_hash_table_size(map);
        ff_text_map_add(map, key, index);
    }
    return index;
}

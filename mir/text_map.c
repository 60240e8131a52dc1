#include "mir/text_map.h"

/* Eight bytes at a time: every opcode and every entry of `registers:` passes through here. */
static guint hash_span(gconstpointer key) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    ff_span_t span = *(const ff_span_t *)key;
    uint64_t hash = 0;
    uint64_t word = 0;
    for (; ff_span_length(span) >= sizeof word; span.begin += sizeof word) {
        memcpy(&word, span.begin, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * multiplier;
    }
    for (word = 0; span.begin < span.end; span.begin++)
        word = word << 8 | (uint8_t)*span.begin;
    return (guint)((hash ^ hash >> 32 ^ word) * multiplier >> 32);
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

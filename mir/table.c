#include "mir/table.h"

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
} table_entry_t;

ff_table_t *ff_table_new(void) {
    return g_hash_table_new_full(hash_span, spans_equal, g_free, NULL);
}

uint32_t ff_table_find(ff_table_t *table, ff_span_t key) {
    const table_entry_t *entry = g_hash_table_lookup(table, &key);
    return entry ? entry->index : FF_NONE;
}

void ff_table_add(ff_table_t *table, ff_span_t key, uint32_t index) {
    size_t length = ff_span_length(key);
    table_entry_t *entry = g_malloc(sizeof *entry + length);
    memcpy(entry->text, key.begin, length);
    entry->key = (ff_span_t){entry->text, entry->text + length};
    entry->index = index;
    g_hash_table_add(table, entry);
}

uint32_t ff_table_intern(ff_table_t *table, const GString *text) {
    ff_span_t key = {text->str, text->str + text->len};
    uint32_t index = ff_table_find(table, key);
    if (index == FF_NONE) {
        index = g_hash_table_size(table);
        ff_table_add(table, key, index);
    }
    return index;
}

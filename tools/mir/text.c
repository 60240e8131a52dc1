#include "tools/mir/text.h"

bool ff_span_is_any(ff_span_t span, const char *const *strings) {
    while (*strings && !ff_span_is(span, *strings))
        strings++;
    return *strings != NULL;
}

bool ff_span_starts_any(ff_span_t span, const char *const *prefixes) {
    while (*prefixes && !ff_span_starts(span, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static const char *line_start(ff_span_t text, const char *at) {
    const char *newline = memrchr(text.begin, '\n', (size_t)(at - text.begin));
    return newline ? newline + 1 : text.begin;
}

const char *ff_line_end(ff_span_t text, const char *at) {
    return ff_span_take_line(&(ff_span_t){at, text.end}).end;
}

const char *ff_previous_line_end(ff_span_t text, const char *at) {
    const char *end = line_start(text, at);
    if (end > text.begin)
        end--;
    return end > text.begin && end[-1] == '\r' ? end - 1 : end;
}

ff_span_t ff_line_indentation(ff_span_t text, const char *at) {
    const char *start = line_start(text, at);
    return (ff_span_t){start, ff_span_trim_start((ff_span_t){start, at}).begin};
}

uint32_t ff_count_newlines(ff_span_t span) {
    uint32_t count = 0;
    for (const char *c = span.begin; c < span.end; c++)
        count += *c == '\n';
    return count;
}

ff_shown_t ff_span_show(ff_span_t span) {
    ff_shown_t shown = {0};
    size_t length = MIN(ff_span_length(span), sizeof shown.text - sizeof "...");
    for (size_t i = 0; i < length; i++)
        shown.text[i] = g_ascii_isprint(span.begin[i]) ? span.begin[i] : '?';
    if (length < ff_span_length(span))
        g_strlcat(shown.text, "...", sizeof shown.text);
    return shown;
}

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
    const ff_span_t *a = a_key;
    const ff_span_t *b = b_key;
    return ff_span_length(*a) == ff_span_length(*b) && memcmp(a->begin, b->begin, ff_span_length(*a)) == 0;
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
    return entry ? entry->index : UINT32_MAX;
}

void ff_table_add(ff_table_t *table, ff_span_t key, uint32_t index) {
    size_t length = ff_span_length(key);
    table_entry_t *entry = g_malloc(sizeof *entry + length);
    memcpy(entry->text, key.begin, length);
    entry->key = (ff_span_t){entry->text, entry->text + length};
    entry->index = index;
    g_hash_table_add(table, entry);
}

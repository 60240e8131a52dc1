/* Changes to the header that keep its style and touch nothing else. */
#pragma once

#include "mir/writer.h"

/* The document's own mapping, or one of its sections, which the text may lack. */
typedef struct {
    ff_mir_writer_t *writer;
    const char *key;       /* of a section */
    const char *next_key;  /* new keys go before this one, or else first */
    const ff_node_t *node; /* NULL if it is absent or empty */
    GString *pending;      /* the content of an absent section */
} ff_mapping_editor_t;

ff_mapping_editor_t ff_edit_document(ff_mir_writer_t *writer);
ff_mapping_editor_t ff_edit_section(ff_mir_writer_t *writer, const char *key, const char *next_key);
void ff_finish_section(ff_mapping_editor_t *section);

/* `value` is YAML. */
void ff_set_value(ff_mapping_editor_t *mapping, const char *key, const char *value);

/* An item is kept (old alone), replaced (both), removed, or added (text alone). Added ones come last. */
typedef struct {
    ff_span_t old;
    char *text;
    bool is_removed;
} ff_item_t;

/* `items` is an stb_ds array that covers the whole list. It is freed, with its texts. */
void ff_set_list(ff_mapping_editor_t *mapping, const char *key, ff_item_t *items);

/* Builds an item such as `{ id: 0, size: 4 }`, wrapped as llc wraps it. Start with an empty string. */
G_GNUC_PRINTF(3, 4) void ff_entry_add(const ff_mir_writer_t *writer, GString *entry, const char *format, ...);
char *ff_entry_finish(GString *entry);

#include "mir/edit_yaml.h"

/* How llc lays out YAML. */
enum {
    KEY_WIDTH = 16,
    WRAP_COLUMN = 70,
};

ff_mapping_editor_t ff_edit_document(ff_mir_writer_t *writer) {
    return (ff_mapping_editor_t){.writer = writer, .next_key = "body", .node = &writer->source->header.root};
}

ff_mapping_editor_t ff_edit_section(ff_mir_writer_t *writer, const char *key, const char *next_key) {
    const ff_node_t *node = ff_node_find(&writer->source->header.root, key);
    return (ff_mapping_editor_t){writer, key, next_key, node && node->children ? node : NULL,
                                 g_string_new(NULL)};
}

void ff_finish_section(ff_mapping_editor_t *section) {
    if (section->pending->len) {
        ff_mapping_editor_t document = ff_edit_document(section->writer);
        g_autofree char *value = ff_entry_finish(g_steal_pointer(&section->pending));
        ff_set_value(&document, section->key, value);
    } else {
        g_string_free(g_steal_pointer(&section->pending), true);
    }
}

static bool is_flow(const ff_mapping_editor_t *mapping) {
    return !mapping->node || mapping->node->is_flow;
}

static ff_span_t key_indentation(const ff_mir_writer_t *writer, const ff_node_t *mapping) {
    return ff_line_indentation(writer->text, mapping->children[0].key_text.begin);
}

/* `rest` is all that follows the key, from the colon on. */
static void set_pair(ff_mapping_editor_t *mapping, const char *key, const char *rest) {
    ff_mir_writer_t *writer = mapping->writer;
    if (!mapping->node) {
        g_assert(mapping->pending); /* only a section can be absent */
        g_string_append_printf(mapping->pending, "%s%s%s", mapping->pending->len ? ", " : "{ ", key, rest);
        return;
    }
    const ff_node_t *old = ff_node_find(mapping->node, key);
    if (old) {
        g_string_append(ff_patch(writer, old->key_text.end, old->text.end), rest);
        return;
    }
    const ff_node_t *next = ff_node_find(mapping->node, mapping->next_key);
    const char *at = (next ? next : &mapping->node->children[0])->key_text.begin;
    GString *out = ff_patch(writer, at, at);
    g_string_append_printf(out, "%s%s", key, rest);
    if (is_flow(mapping))
        g_string_append(out, ", ");
    else
        ff_start_line(writer, key_indentation(writer, mapping->node), out);
}

static char *after_key(const ff_mapping_editor_t *mapping, const char *key, const char *value) {
    int spaces = is_flow(mapping) ? 1 : MAX(1, KEY_WIDTH - (int)strlen(key));
    return g_strdup_printf(":%*s%s", spaces, "", value);
}

void ff_set_value(ff_mapping_editor_t *mapping, const char *key, const char *value) {
    const ff_node_t *old = ff_node_find(mapping->node, key);
    if (old && !ff_span_is_empty(old->text)) {
        g_string_append(ff_patch(mapping->writer, old->text.begin, old->text.end), value);
    } else {
        g_autofree char *rest = after_key(mapping, key, value);
        set_pair(mapping, key, rest);
    }
}

static void append_item(const ff_item_t *item, GString *out) {
    ff_span_append(out, item->text ? ff_span_of(item->text) : item->old);
}

/* A list with a dash for each item, of which some remain. */
static void patch_block_list(ff_mir_writer_t *writer, const ff_node_t *list, const ff_item_t *items) {
    /* The tree lacks the items of a `registers:` list that we split. */
    const char *first_dash = list->children ? list->text.begin : items[0].old.begin;
    ff_span_t indentation = ff_line_indentation(writer->text, first_dash);
    const char *previous = list->key_text.end;
    FF_EACH (item, items) {
        if (!item->old.begin) {
            const char *at = ff_line_end(writer->text, previous);
            GString *out = ff_patch(writer, at, at);
            ff_start_line(writer, indentation, out);
            g_string_append_printf(out, "- %s", item->text);
            continue;
        }
        if (item->is_removed)
            ff_patch(writer, ff_line_end(writer->text, previous), ff_line_end(writer->text, item->old.end));
        else if (item->text)
            g_string_append(ff_patch(writer, item->old.begin, item->old.end), item->text);
        previous = item->old.end;
    }
}

static void print_block_list(ff_mapping_editor_t *mapping, const char *key, const ff_item_t *items) {
    g_autoptr(GString) rest = g_string_new(":");
    FF_EACH (item, items) {
        ff_start_line(mapping->writer, key_indentation(mapping->writer, mapping->node), rest);
        g_string_append(rest, "  - ");
        append_item(item, rest);
    }
    set_pair(mapping, key, rest->str);
}

static void print_flow_list(ff_mapping_editor_t *mapping, const char *key, const ff_item_t *items) {
    g_autoptr(GString) value = g_string_new(NULL);
    FF_EACH (item, items) {
        if (!item->is_removed) {
            g_string_append(value, value->len ? ", " : "[ ");
            append_item(item, value);
        }
    }
    g_string_append(value, value->len ? " ]" : "[]");
    g_autofree char *rest = after_key(mapping, key, value->str);
    set_pair(mapping, key, rest);
}

void ff_set_list(ff_mapping_editor_t *mapping, const char *key, ff_item_t *items) {
    bool changes = false;
    bool is_emptied = true;
    FF_EACH (item, items) {
        changes |= item->text || item->is_removed;
        is_emptied &= item->is_removed;
    }
    if (changes) {
        const ff_node_t *list = ff_node_find(mapping->node, key);
        bool had_items = list && items[0].old.begin;
        if (is_emptied || is_flow(mapping) || (had_items && list->is_flow))
            print_flow_list(mapping, key, items);
        else if (had_items)
            patch_block_list(mapping->writer, list, items);
        else
            print_block_list(mapping, key, items);
    }
    FF_EACH (item, items)
        g_free(item->text);
    arrfree(items);
}

void ff_entry_add(const ff_mir_writer_t *writer, GString *entry, const char *format, ...) {
    g_string_append(entry, entry->len ? ", " : "{ ");
    const char *newline = strrchr(entry->str, '\n');
    if ((newline ? strlen(newline + 1) : strlen("  - ") + entry->len) > WRAP_COLUMN) {
        ff_start_line(writer, key_indentation(writer, &writer->source->header.root), entry);
        g_string_append(entry, "      ");
    }
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(entry, format, arguments);
    va_end(arguments);
}

char *ff_entry_finish(GString *entry) {
    return g_string_free(g_string_append(entry, " }"), false);
}

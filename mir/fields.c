#include "mir/fields.h"

#include "proto/limits.h"

static bool refuse(ff_reader_t *reader, const ff_node_t *node, const char *expected) {
    return FF_READER_FAIL(reader, node->text.begin, "`%s` must be %s, not `%s`", node->key, expected,
                          ff_span_show(node->text).text);
}

bool ff_field_node(ff_reader_t *reader, const ff_node_t *mapping, const char *key, ff_node_kind_t kind,
                   const ff_node_t **node) {
    static const char *const kinds[] = {"a single value", "a list", "a mapping"};
    static const char *const nulls[] = {"~", "null", NULL};
    *node = ff_node_find(mapping, key);
    if (!*node || (*node)->kind == kind)
        return true;
    if (!ff_span_is_empty((*node)->text) && !ff_span_is_any((*node)->text, nulls))
        return refuse(reader, *node, kinds[kind]);
    *node = NULL;
    return true;
}

bool ff_field_require(ff_reader_t *reader, const ff_node_t *mapping, const char *key) {
    return ff_node_find(mapping, key) || FF_READER_FAIL(reader, mapping->text.begin, "`%s:` is missing", key);
}

bool ff_field_integer(ff_reader_t *reader, const ff_node_t *mapping, const char *key, int64_t least,
                      int64_t most, int64_t *value) {
    const ff_node_t *node = ff_node_find(mapping, key);
    if (!node)
        return true;
    /* As in llc, 0x and a leading 0 choose the base. An overflow saturates, and so is out of range. */
    char *end = NULL;
    *value = g_ascii_strtoll(node->value, &end, 0);
    if (*node->value && !*end && *value >= least && *value <= most)
        return true;
    g_autofree char *expected =
        g_strdup_printf("a number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, least, most);
    return refuse(reader, node, expected);
}

bool ff_field_alignment(ff_reader_t *reader, const ff_node_t *mapping, const char *key, uint32_t *alignment) {
    int64_t value = 0;
    if (!ff_field_integer(reader, mapping, key, 0, FF_MAX_ALIGNMENT, &value))
        return false;
    if (value & (value - 1))
        return refuse(reader, ff_node_find(mapping, key), "a power of two");
    if (value)
        *alignment = (uint32_t)value;
    return true;
}

bool ff_value_is_true(const char *text) {
    static const char *const spellings[] = {"true", "True", "TRUE", "yes", "Yes", "YES",
                                            "on",   "On",   "ON",   "y",   "Y",   NULL};
    return g_strv_contains(spellings, text);
}

bool ff_field_flag(ff_reader_t *reader, const ff_node_t *mapping, const char *key, uint32_t flag,
                   uint32_t *flags) {
    static const char *const false_words[] = {"false", "False", "FALSE", "no", "No", "NO",
                                              "off",   "Off",   "OFF",   "n",  "N",  NULL};
    const ff_node_t *node = ff_node_find(mapping, key);
    if (!node || g_strv_contains(false_words, node->value))
        return true;
    *flags |= flag;
    return ff_value_is_true(node->value) || refuse(reader, node, "true or false");
}

bool ff_field_choice(ff_reader_t *reader, const ff_node_t *mapping, const char *key,
                     const char *const *choices, uint32_t *choice) {
    const ff_node_t *node = ff_node_find(mapping, key);
    if (!node)
        return true;
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcmp(choices[*choice], node->value) == 0)
            return true;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    g_autofree char *expected = g_strconcat("one of ", list, NULL);
    return refuse(reader, node, expected);
}

bool ff_value_physreg(ff_reader_t *reader, const char *at, const char *text, ff_physreg_t *reg) {
    *reg = FF_NOREG;
    if (!*text)
        return true;
    if (*text != '$')
        return FF_READER_FAIL(reader, at, "expected a physical register at `%s`",
                              ff_span_show(ff_span_of(text)).text);
    return ff_reader_physreg(reader, at, ff_span_of(text + 1), reg);
}

uint32_t ff_value_note_vreg(ff_reader_t *reader, const char *text) {
    ff_cursor_t cursor = {text, text + strlen(text), NULL};
    uint32_t number = 0;
    if (!ff_cursor_take_prefix(&cursor, "%") || !ff_cursor_take_index(&cursor, &number))
        return FF_NONE;
    arrput(reader->header_numbers, number);
    return number;
}

#include "mir/tree.h"

#include <yaml.h>

typedef struct {
    ff_tree_t *tree;
    const ff_span_t *pieces;
    size_t piece_count;
    GString *input;
    size_t *offsets; /* libyaml counts characters: the byte offset of each, unless all are ASCII */
    yaml_parser_t parser;
    yaml_event_t event;
} builder_t;

/* An offset between two pieces is the end of the first. */
static const char *locate_byte(const builder_t *builder, size_t offset) {
    const ff_span_t *piece = builder->pieces;
    for (; piece + 1 < builder->pieces + builder->piece_count && offset > ff_span_length(*piece); piece++)
        offset -= ff_span_length(*piece);
    return piece->begin + MIN(offset, ff_span_length(*piece));
}

static const char *locate(const builder_t *builder, yaml_mark_t mark) {
    if (!builder->offsets)
        return locate_byte(builder, mark.index);
    return locate_byte(builder,
                       mark.index < arrlenu(builder->offsets) ? builder->offsets[mark.index] : SIZE_MAX);
}

static void index_characters(builder_t *builder) {
    if (g_str_is_ascii(builder->input->str))
        return;
    /* libyaml does not count a byte order mark. */
    size_t first = g_str_has_prefix(builder->input->str, "\xef\xbb\xbf") ? 3 : 0;
    for (size_t i = first; i < builder->input->len; i++)
        if ((builder->input->str[i] & 0xc0) != 0x80)
            arrput(builder->offsets, i);
}

/* LLVM takes a tab in the indentation, or after a list's dash, for one space. libyaml refuses it. */
static void replace_leading_tabs(GString *input) {
    bool is_leading = true;
    for (char *c = input->str; c < input->str + input->len; c++) {
        if (is_leading && *c == '\t')
            *c = ' ';
        is_leading = *c == '\n' || (is_leading && (*c == ' ' || *c == '-'));
    }
}

static bool fail(builder_t *builder, const char *at, const char *problem) {
    builder->tree->problem = problem;
    builder->tree->problem_at = at;
    return false;
}

/* libyaml also breaks lines at CR, NEL, LS and PS. The writer would not see those. */
static bool check_line_ends(builder_t *builder) {
    static const char *const others[] = {"\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9", NULL};
    const char *start = builder->input->str;
    ff_span_t rest = {start, start + builder->input->len};
    for (; !ff_span_is_empty(rest); rest.begin++) {
        bool is_bare_cr = *rest.begin == '\r' && !ff_span_is(rest, "\r") && !ff_span_starts(rest, "\r\n");
        if (is_bare_cr || ((uint8_t)*rest.begin >= 0xc2 && ff_span_starts_any(rest, others)))
            return fail(builder, locate_byte(builder, (size_t)(rest.begin - start)),
                        "a line must end with LF or CRLF");
    }
    return true;
}

static bool advance(builder_t *builder) {
    yaml_parser_t *parser = &builder->parser;
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(parser, &builder->event))
        return true;
    const char *at = parser->error == YAML_READER_ERROR ? locate_byte(builder, parser->problem_offset)
                                                        : locate(builder, parser->problem_mark);
    return fail(builder, at, parser->problem ? parser->problem : "out of memory");
}

static ff_span_t event_text(const builder_t *builder) {
    return (ff_span_t){locate(builder, builder->event.start_mark), locate(builder, builder->event.end_mark)};
}

static const char *event_string(const builder_t *builder) {
    return g_string_chunk_insert(builder->tree->strings, (const char *)builder->event.data.scalar.value);
}

static bool build_key(builder_t *builder, const ff_node_t *mapping, ff_node_t *child) {
    child->key_text = event_text(builder);
    if (builder->event.type != YAML_SCALAR_EVENT)
        return fail(builder, child->key_text.begin, "a key must be a plain name");
    child->key = event_string(builder);
    if (ff_node_find(mapping, child->key))
        return fail(builder, child->key_text.begin, "this key appears twice");
    if (FF_COUNT(mapping->children) == FF_YAML_MAX_KEYS)
        return fail(builder, child->key_text.begin, "a mapping has too many keys");
    return advance(builder);
}

/* Describes the node that the current event opens. */
static bool open_node(builder_t *builder, ff_node_t *node) {
    const yaml_event_t *event = &builder->event;
    node->text = event_text(builder);
    /* They would be part of the node's text, which the writer replaces. */
    if (ff_span_starts(node->text, "&") || ff_span_starts(node->text, "!"))
        return fail(builder, node->text.begin, "MIR has no anchors or tags");
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        node->value = event_string(builder);
        node->text = ff_span_trim_end(node->text);
        return true;
    case YAML_SEQUENCE_START_EVENT:
        node->kind = FF_NODE_SEQUENCE;
        node->is_flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        return true;
    case YAML_MAPPING_START_EVENT:
        node->kind = FF_NODE_MAPPING;
        node->is_flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        return true;
    default:
        return fail(builder, node->text.begin, "MIR has no aliases");
    }
}

static void close_node(const builder_t *builder, ff_node_t *node) {
    /* A block ends, for libyaml, only where the next thing starts. */
    bool has_bracket = builder->event.end_mark.index > builder->event.start_mark.index;
    node->text.end =
        has_bracket || !node->children ? event_text(builder).end : arrlast(node->children).text.end;
}

static bool build_root(builder_t *builder) {
    ff_node_t *open[FF_YAML_MAX_DEPTH] = {&builder->tree->root};
    if (!open_node(builder, open[0]))
        return false;
    for (size_t depth = open[0]->kind != FF_NODE_SCALAR; depth > 0;) {
        ff_node_t *parent = open[depth - 1];
        if (!advance(builder))
            return false;
        if (builder->event.type == YAML_SEQUENCE_END_EVENT || builder->event.type == YAML_MAPPING_END_EVENT) {
            close_node(builder, parent);
            depth--;
            continue;
        }
        ff_node_t child = {.value = ""};
        if ((parent->kind == FF_NODE_MAPPING && !build_key(builder, parent, &child)) ||
            !open_node(builder, &child))
            return false;
        arrput(parent->children, child);
        if (child.kind == FF_NODE_SCALAR)
            continue;
        if (depth == FF_YAML_MAX_DEPTH)
            return fail(builder, child.text.begin, "the nesting is too deep");
        open[depth++] = &arrlast(parent->children);
    }
    return true;
}

static bool expect(builder_t *builder, yaml_event_type_t type) {
    return advance(builder) &&
           (builder->event.type == type || fail(builder, event_text(builder).begin, "expected one document"));
}

bool ff_tree_parse(ff_tree_t *tree, const ff_span_t *pieces, size_t count) {
    *tree = (ff_tree_t){.root.value = "", .strings = g_string_chunk_new(256)};
    g_autoptr(GString) input = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        ff_span_append(input, pieces[i]);
    builder_t builder = {.tree = tree, .pieces = pieces, .piece_count = count, .input = input};
    if (!yaml_parser_initialize(&builder.parser))
        g_error("out of memory");
    replace_leading_tabs(input);
    index_characters(&builder);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)input->str, input->len);
    bool parsed = check_line_ends(&builder) && expect(&builder, YAML_STREAM_START_EVENT) &&
                  expect(&builder, YAML_DOCUMENT_START_EVENT) && advance(&builder) && build_root(&builder) &&
                  expect(&builder, YAML_DOCUMENT_END_EVENT) && expect(&builder, YAML_STREAM_END_EVENT);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    arrfree(builder.offsets);
    return parsed;
}

void ff_tree_clear(ff_tree_t *tree) {
    ff_node_t **pending = NULL;
    arrput(pending, tree->root.children);
    while (FF_COUNT(pending)) {
        ff_node_t *children = arrpop(pending);
        FF_EACH (child, children) {
            if (child->children)
                arrput(pending, child->children);
        }
        arrfree(children);
    }
    arrfree(pending);
    g_clear_pointer(&tree->strings, g_string_chunk_free);
    tree->root.children = NULL;
}

const ff_node_t *ff_node_find(const ff_node_t *mapping, const char *key) {
    if (!mapping || mapping->kind != FF_NODE_MAPPING)
        return NULL;
    FF_EACH (child, mapping->children) {
        if (*child->key == *key && strcmp(child->key, key) == 0)
            return child;
    }
    return NULL;
}

const char *ff_node_string(const ff_node_t *mapping, const char *key) {
    const ff_node_t *node = ff_node_find(mapping, key);
    return node ? node->value : "";
}

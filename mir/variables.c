#include "mir/variables.h"

#include "mir/source.h"

/* `text` is a reference such as `!12`, or a node written in place. */
static ff_span_t resolve(const ff_module_t *module, ff_span_t text) {
    ff_span_t rest = text;
    ff_ir_take_token(&rest);
    ff_span_t number = ff_ir_take_token(&rest);
    if (ff_span_is_empty(number) || !g_ascii_isdigit(*number.begin))
        return text;
    return module ? ff_module_node(module, number) : (ff_span_t){0};
}

/* What follows `key:` in a node; empty if it has no such field. */
static ff_span_t field(ff_span_t node, const char *key) {
    while (!ff_span_is_empty(node))
        if (ff_span_is(ff_ir_take_token(&node), key) && ff_span_is(ff_ir_take_token(&node), ":"))
            break;
    return node;
}

static char *string_field(ff_span_t node, const char *key) {
    ff_span_t rest = field(node, key);
    ff_span_t token = ff_ir_take_token(&rest);
    if (ff_span_length(token) <= 2 || *token.begin != '"')
        return NULL;
    return g_string_free(ff_ir_unescape((ff_span_t){token.begin + 1, token.end - 1}), FALSE);
}

static uint32_t line_of(ff_span_t node) {
    ff_span_t rest = field(node, "line");
    guint64 line = 0;
    g_ascii_string_to_unsigned(ff_span_show(ff_ir_take_token(&rest)).text, 10, 0, UINT32_MAX, &line, NULL);
    return (uint32_t)line;
}

ff_variable_t ff_mir_variable(const ff_mir_file_t *file, uint32_t index, uint32_t object) {
    const ff_node_t *entry = file->sources[index].objects[object];
    ff_span_t node = resolve(file->module, ff_span_of(ff_node_string(entry, "debug-info-variable")));
    ff_variable_t variable = {
        .name = string_field(node, "name"),
        .file = string_field(resolve(file->module, field(node, "file")), "filename"),
        .line = line_of(node),
    };
    if (!variable.line)
        variable.line =
            line_of(resolve(file->module, ff_span_of(ff_node_string(entry, "debug-info-location"))));
    if (!variable.name && *ff_node_string(entry, "name"))
        variable.name = g_strdup(ff_node_string(entry, "name"));
    return variable;
}

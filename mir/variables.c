#include "mir/variables.h"

#include "mir/source.h"

enum {
    DEEPEST_SCOPE = 256,
};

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

static const char *copy(ff_arena_t *arena, const char *text) {
    return memcpy(FF_NEW(arena, char, strlen(text) + 1), text, strlen(text) + 1);
}

static const char *string_field(ff_arena_t *arena, ff_span_t node, const char *key) {
    ff_span_t rest = field(node, key);
    ff_span_t token = ff_ir_take_token(&rest);
    if (ff_span_length(token) <= 2 || *token.begin != '"')
        return NULL;
    g_autoptr(GString) plain = ff_ir_unescape((ff_span_t){token.begin + 1, token.end - 1});
    return copy(arena, plain->str);
}

static uint32_t line_of(ff_span_t node) {
    ff_span_t rest = field(node, "line");
    guint64 line = 0;
    g_ascii_string_to_unsigned(ff_span_show(ff_ir_take_token(&rest)).text, 10, 0, UINT32_MAX, &line, NULL);
    return (uint32_t)line;
}

static const char *file_of(ff_arena_t *arena, const ff_module_t *module, ff_span_t node) {
    return string_field(arena, resolve(module, field(node, "file")), "filename");
}

ff_variable_t ff_module_variable(ff_arena_t *arena, const ff_module_t *module, ff_span_t reference) {
    ff_span_t node = resolve(module, reference);
    return (ff_variable_t){string_field(arena, node, "name"), file_of(arena, module, node), line_of(node)};
}

static ff_variable_t variable_of(ff_arena_t *arena, const ff_module_t *module, const ff_node_t *entry) {
    ff_variable_t variable =
        ff_module_variable(arena, module, ff_span_of(ff_node_string(entry, "debug-info-variable")));
    if (!variable.line)
        variable.line = line_of(resolve(module, ff_span_of(ff_node_string(entry, "debug-info-location"))));
    if (!variable.name && *ff_node_string(entry, "name"))
        variable.name = ff_node_string(entry, "name");
    return variable;
}

GBytes *ff_mir_variables(const ff_mir_file_t *file, uint32_t index) {
    const ff_source_t *source = &file->sources[index];
    uint32_t count = FF_COUNT(source->function->objects);
    g_auto(ff_arena_t) arena = {0};
    ff_variable_t *variables = FF_NEW(&arena, ff_variable_t, count);
    for (uint32_t object = 0; object < count; object++)
        variables[object] = variable_of(&arena, file->module, source->objects[object]);
    return ff_variables_encode(variables, count);
}

ff_variable_t ff_module_location(ff_arena_t *arena, const ff_module_t *module, ff_span_t reference) {
    ff_span_t node = resolve(module, reference);
    return (ff_variable_t){.file = file_of(arena, module, resolve(module, field(node, "scope"))),
                           .line = line_of(node)};
}

ff_variable_t ff_module_declaration(ff_arena_t *arena, const ff_module_t *module, ff_span_t reference) {
    ff_variable_t found = ff_module_location(arena, module, reference);
    ff_span_t scope = resolve(module, field(resolve(module, reference), "scope"));
    ff_span_t function = scope;
    for (int depth = 0; depth < DEEPEST_SCOPE && ff_span_is_empty(field(function, "retainedNodes")); depth++)
        function = resolve(module, field(function, "scope"));
    uint32_t count = 0;
    for (ff_span_t list = resolve(module, field(function, "retainedNodes")); !ff_span_is_empty(list);) {
        ff_span_t number = ff_ir_take_token(&list);
        ff_span_t node = ff_module_node(module, number);
        if (found.line && line_of(node) == found.line &&
            resolve(module, field(node, "scope")).begin == scope.begin)
            found.name = count++ ? NULL : string_field(arena, node, "name");
    }
    return found;
}

/* The `fixedStack:` and `stack:` lists. */
#include "mir/fields.h"
#include "proto/limits.h"

const char *const ff_object_type_names[FF_OBJECT_TYPE_COUNT + 1] = {"default", "spill-slot", "variable-sized",
                                                                    NULL};

const char *const ff_stack_id_names[FF_STACK_ID_COUNT + 1] = {
    "default", "sgpr-spill", "scalable-vector", "scalable-predicate-vector", "wasm-local", "noalloc", NULL};

/* A misspelt key, read as its default, would give a wrong frame. */
static bool check_keys(ff_reader_t *reader, const ff_node_t *node) {
    static const char *const keys[] = {"id",
                                       "name",
                                       "type",
                                       "offset",
                                       "size",
                                       "alignment",
                                       "stack-id",
                                       "local-offset",
                                       "isImmutable",
                                       "isAliased",
                                       "callee-saved-register",
                                       "callee-saved-restored",
                                       "debug-info-variable",
                                       "debug-info-expression",
                                       "debug-info-location",
                                       NULL};
    FF_EACH (field, node->children) {
        if (!g_strv_contains(keys, field->key))
            return FF_READER_FAIL(reader, field->key_text.begin, "a frame object has no key `%s`",
                                  ff_span_show(field->key_text).text);
    }
    return true;
}

static bool read_place(ff_reader_t *reader, const ff_node_t *node, bool is_fixed, ff_object_t *object) {
    const char *key = is_fixed ? "offset" : "local-offset";
    if (!ff_field_integer(reader, node, key, -FF_MAX_OBJECT_BYTES, FF_MAX_OBJECT_BYTES, &object->offset))
        return false;
    if (!is_fixed) {
        object->flags |= ff_node_find(node, key) ? FF_OBJECT_LOCAL_OFFSET : 0;
        return true;
    }
    object->flags |= FF_OBJECT_FIXED;
    return ff_field_flag(reader, node, "isImmutable", FF_OBJECT_IMMUTABLE, &object->flags) &&
           ff_field_flag(reader, node, "isAliased", FF_OBJECT_ALIASED, &object->flags);
}

static bool read_object(ff_reader_t *reader, const ff_node_t *node, bool is_fixed) {
    ff_object_t object = {.alignment = 1};
    int64_t id = 0;
    uint32_t type = FF_OBJECT_LOCAL;
    uint32_t stack_id = FF_STACK_DEFAULT;
    if (!ff_field_require(reader, node, "id") || !check_keys(reader, node) ||
        !ff_field_integer(reader, node, "id", 0, INT32_MAX, &id) ||
        !ff_field_choice(reader, node, "type", ff_object_type_names, &type) ||
        !ff_field_choice(reader, node, "stack-id", ff_stack_id_names, &stack_id) ||
        !ff_field_integer(reader, node, "size", 0, FF_MAX_OBJECT_BYTES, &object.size) ||
        !ff_field_alignment(reader, node, "alignment", &object.alignment) ||
        !read_place(reader, node, is_fixed, &object))
        return false;
    if (!is_fixed && type != FF_OBJECT_VARIABLE_SIZED && !ff_field_require(reader, node, "size"))
        return false;
    object.id = (uint32_t)id;
    object.type = type;
    object.stack_id = stack_id;
    object.flags |= *ff_node_string(node, "callee-saved-register") ? FF_OBJECT_PINNED : 0;
    return ff_reader_add_object(reader, node, object);
}

static bool read_list(ff_reader_t *reader, const char *key, bool is_fixed) {
    const ff_node_t *list = NULL;
    if (!ff_field_node(reader, &reader->source->header.root, key, FF_NODE_SEQUENCE, &list))
        return false;
    for (uint32_t i = 0; list && i < FF_COUNT(list->children); i++)
        if (!read_object(reader, &list->children[i], is_fixed))
            return false;
    return true;
}

static bool pin(ff_reader_t *reader, const char *section, const char *key) {
    const ff_node_t *node = ff_node_find(ff_node_find(&reader->source->header.root, section), key);
    if (!node || !*node->value)
        return true;
    ff_cursor_t cursor = {node->value, node->value + strlen(node->value), NULL};
    uint32_t id = 0;
    uint32_t index = 0;
    bool is_fixed = ff_cursor_take_prefix(&cursor, "%fixed-stack.");
    if (!(is_fixed || ff_cursor_take_prefix(&cursor, "%stack.")) || !ff_cursor_take_index(&cursor, &id))
        return FF_READER_FAIL(reader, node->text.begin, "`%s` must name a frame object", key);
    if (!ff_reader_object(reader, node->text.begin, is_fixed, id, &index))
        return false;
    reader->function->objects[index].flags |= FF_OBJECT_PINNED;
    return true;
}

bool ff_read_objects(ff_reader_t *reader) {
    return read_list(reader, "fixedStack", true) && read_list(reader, "stack", false) &&
           pin(reader, "frameInfo", "stackProtector") && pin(reader, "frameInfo", "functionContext") &&
           pin(reader, "machineFunctionInfo", "scavengeFI");
}

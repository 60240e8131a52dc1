#include "mir/text_map.h"
#include "report/why/calls.h"
#include "report/why/variables.h"

/* What goes with a node of the graph. */
typedef struct {
    const char *file;
    const char *gpu;
    const char *module; /* with the GPU and LLVM's version; equal ones have one address */
    bool is_kernel;
    uint32_t stages;
    const char **callees; /* NULL if no stage came with its IR */
} captured_t;

struct ff_why_captures {
    ff_arena_t arena;
    GStringChunk *strings;
    ff_text_map_t *indices; /* by module and name */
    ff_call_node_t *graph;
    captured_t *functions;
};

ff_why_captures_t *ff_why_captures_new(void) {
    ff_why_captures_t *captures = g_new0(ff_why_captures_t, 1);
    captures->strings = g_string_chunk_new(4096);
    captures->indices = ff_text_map_new();
    return captures;
}

void ff_why_captures_destroy(ff_why_captures_t *captures) {
    ff_arena_clear(&captures->arena);
    g_string_chunk_free(captures->strings);
    g_hash_table_unref(captures->indices);
    ff_why_free_graph(captures->graph);
    arrfree(captures->functions);
    g_free(captures);
}

static uint32_t find_or_add(ff_why_captures_t *captures, const ff_why_captured_t *captured) {
    const ff_properties_t *properties = &captured->function->properties;
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s\n%s\n%u\n", captured->module, properties->gpu, properties->llvm_version);
    const char *module = g_string_chunk_insert_const(captures->strings, key->str);
    uint32_t index = ff_text_map_intern(captures->indices, g_string_append(key, captured->name));
    if (index == FF_COUNT(captures->graph)) {
        ff_call_node_t node = {.frame.name = g_string_chunk_insert_const(captures->strings, captured->name)};
        captured_t function = {g_string_chunk_insert_const(captures->strings, captured->file),
                               g_string_chunk_insert_const(captures->strings, properties->gpu), module,
                               .is_kernel = (properties->flags & FF_FUNCTION_ENTRY) != 0};
        arrput(captures->graph, node);
        arrput(captures->functions, function);
    }
    return index;
}

/* The first stage knows most of the variables, and the last most of the rest. */
void ff_why_captures_add(ff_why_captures_t *captures, const ff_why_captured_t *captured) {
    uint32_t index = find_or_add(captures, captured);
    g_assert(index < FF_COUNT(captures->graph));
    captured_t *known = &captures->functions[index];
    ff_why_frame_t *frame = &captures->graph[index].frame;
    const ff_function_t *function = captured->function;
    uint32_t stage = 1U << function->properties.stage;
    if (!(known->stages & (2 * stage - 1)))
        ff_why_list_variables(&captures->arena, frame, captured);
    if (known->stages < stage) {
        memset(frame->bytes, 0, sizeof frame->bytes);
        FF_EACH (object, function->objects) {
            ff_holds_t holds = object->type == FF_OBJECT_SPILL_SLOT ? FF_HOLDS_SPILL
                               : object->flags & FF_OBJECT_FIXED    ? FF_HOLDS_ARGUMENT
                                                                    : FF_HOLDS_LOCAL;
            if (object->stack_id == FF_STACK_DEFAULT)
                frame->bytes[holds] += (uint64_t)MAX(object->size, 0);
        }
    }
    known->stages |= stage;
    frame->makes_calls |= (function->properties.flags & FF_FUNCTION_HAS_CALLS) != 0;
    const ff_module_t *module = captured->mir ? ff_mir_module(captured->mir) : NULL;
    if (module && !known->callees) {
        known->callees = ff_mir_callees(&captures->arena, captured->mir, captured->index);
        frame->terms = ff_limit_terms(module, captured->name, known->gpu, function->properties.wave_size);
    }
}

static void link_calls(ff_why_captures_t *captures, uint32_t index) {
    const captured_t *function = &captures->functions[index];
    for (const char **name = function->callees; name && *name; name++) {
        g_autofree char *key = g_strconcat(function->module, *name, NULL);
        uint32_t callee = ff_text_map_find(captures->indices, ff_span_of(key));
        if (callee != FF_NONE)
            arrput(captures->graph[index].callees, callee);
    }
}

static void show_function(ff_why_captures_t *captures, uint32_t index, bool hides_callees, ff_why_fn show,
                          void *context) {
    const captured_t *function = &captures->functions[index];
    uint32_t *chain = ff_why_find_chain(captures->graph, index);
    ff_why_t why = {FF_FROM_CAPTURE,
                    function->file,
                    function->gpu,
                    function->is_kernel,
                    .stages = function->stages,
                    .hides_callees = hides_callees};
    ff_why_show_chain(captures->graph, chain, why, show, context);
    arrfree(chain);
}

void ff_why_captures_show(ff_why_captures_t *captures, ff_why_fn show, void *context) {
    uint32_t count = FF_COUNT(captures->graph);
    g_autoptr(GHashTable) with_callable_frames = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < count; i++) {
        link_calls(captures, i);
        if (!captures->functions[i].is_kernel && ff_why_frame_bytes(&captures->graph[i].frame))
            g_hash_table_add(with_callable_frames, (void *)captures->functions[i].module);
    }
    for (uint32_t i = 0; i < count; i++) {
        const captured_t *function = &captures->functions[i];
        bool hides_callees = !function->callees && captures->graph[i].frame.makes_calls &&
                             g_hash_table_contains(with_callable_frames, function->module);
        if (function->is_kernel)
            show_function(captures, i, hides_callees, show, context);
    }
    g_autofree bool *is_called = g_new(bool, count);
    for (uint32_t i = 0; i < count; i++)
        is_called[i] = captures->graph[i].is_visited;
    for (uint32_t i = 0; i < count; i++)
        if (!is_called[i] && ff_why_frame_bytes(&captures->graph[i].frame))
            show_function(captures, i, false, show, context);
}

#include "mir/finished.h"

#include "mir/documents.h"
#include "mir/tree.h"

static uint64_t number_of(const ff_node_t *mapping, const char *key) {
    return g_ascii_strtoull(ff_node_string(mapping, key), NULL, 10);
}

static bool says(const ff_node_t *mapping, const char *key, const char *value) {
    return g_str_equal(ff_node_string(mapping, key), value);
}

static const ff_node_t *list_of(const ff_node_t *mapping, const char *key) {
    const ff_node_t *list = ff_node_find(mapping, key);
    return list ? list->children : NULL;
}

static const char *find(ff_span_t text, const char *word) {
    return text.begin ? memmem(text.begin, ff_span_length(text), word, strlen(word)) : NULL;
}

/* The saves of whole-wave registers, unlike those of others, have no mark on their slots. But such a register
 * is reserved, so whatever stores it in the first block of a callable function is the prologue. */
static bool is_whole_wave_save(ff_span_t first_block, const ff_node_t *registers, uint32_t id) {
    g_autofree char *slot = g_strdup_printf("into %%stack.%u,", id);
    const char *store = registers ? find(first_block, slot) : NULL;
    if (!store)
        return false;
    ff_span_t line = {ff_line_indentation(first_block, store).begin, store};
    FF_EACH (name, registers) {
        g_autofree char *operand = g_strconcat(name->value, ",", NULL);
        if (find(line, operand))
            return true;
    }
    return false;
}

static ff_holds_t classify(const ff_node_t *object, bool is_fixed, const ff_node_t *info,
                           ff_span_t prologue) {
    uint32_t id = (uint32_t)number_of(object, "id");
    g_autofree char *name = g_strdup_printf("%%%sstack.%u", is_fixed ? "fixed-" : "", id);
    if (says(info, "scavengeFI", name))
        return FF_HOLDS_RESERVE;
    if (!says(object, "type", "spill-slot"))
        return is_fixed ? FF_HOLDS_ARGUMENT : FF_HOLDS_LOCAL;
    bool is_save = *ff_node_string(object, "callee-saved-register") ||
                   is_whole_wave_save(prologue, list_of(info, "wwmReservedRegs"), id);
    return is_save ? FF_HOLDS_SAVE : FF_HOLDS_SPILL;
}

static int by_offset(const void *left, const void *right) {
    const ff_placed_t *a = left;
    const ff_placed_t *b = right;
    return a->offset != b->offset ? FF_COMPARE(a->offset, b->offset) : FF_COMPARE(a->id, b->id);
}

static void read_objects(ff_finished_function_t *function, const ff_node_t *root, ff_span_t body) {
    const ff_node_t *info = ff_node_find(root, "machineFunctionInfo");
    const char *second_block = find(body, "\n  bb.");
    if (second_block)
        second_block = find((ff_span_t){second_block + 1, body.end}, "\n  bb.");
    ff_span_t prologue = {body.begin, function->is_entry ? body.begin
                                      : second_block     ? second_block
                                                         : body.end};
    for (int is_fixed = 0; is_fixed <= 1; is_fixed++) {
        const ff_node_t *objects = list_of(root, is_fixed ? "fixedStack" : "stack");
        FF_EACH (object, objects) {
            ff_placed_t placed = {.id = (uint32_t)number_of(object, "id"),
                                  .offset = number_of(object, "offset"),
                                  .size = number_of(object, "size"),
                                  .alignment = MAX(number_of(object, "alignment"), 1)};
            if (says(object, "type", "variable-sized")) {
                function->has_dynamic_alloca = true;
            } else if (says(object, "stack-id", "default")) {
                placed.holds = classify(object, is_fixed, info, prologue);
                arrput(function->objects, placed);
            }
        }
    }
    FF_SORT(function->objects, by_offset);
}

static const char *take_global(ff_finished_t *finished, ff_span_t text) {
    const char *at = find(text, "@");
    if (!at)
        return NULL;
    g_autoptr(GString) name = ff_ir_take_name(&(ff_span_t){at + 1, text.end});
    return g_string_chunk_insert_const(finished->strings, name->str);
}

/* A call may name an alias, as those of C++ constructors do. */
static const char *function_behind(ff_finished_t *finished, const char *name) {
    if (!name || ff_module_facts(finished->module, name, &(ff_ir_facts_t){0}))
        return name;
    g_autofree char *start = g_strdup_printf("  @%s = ", name);
    const char *alias = find(finished->ir, start);
    return alias ? take_global(finished, (ff_span_t){alias + strlen(start), ff_line_end(finished->ir, alias)})
                 : NULL;
}

static void read_calls(ff_finished_t *finished, ff_finished_function_t *function, ff_span_t body) {
    while (!ff_span_is_empty(body)) {
        ff_span_t line = ff_span_take_line(&body);
        bool is_tail = find(line, " SI_TCRETURN") || find(line, " SI_CS_CHAIN_TC");
        if (is_tail || find(line, " SI_CALL "))
            arrput(function->calls,
                   ((ff_call_t){function_behind(finished, take_global(finished, line)), is_tail}));
    }
}

static bool read_function(ff_finished_t *finished, const ff_document_t *document, GError **error) {
    ff_span_t header = {document->text.begin,
                        document->body.begin ? document->body.begin : document->text.end};
    g_auto(ff_tree_t) tree = {0};
    if (!ff_tree_parse(&tree, &header, 1))
        return FF_FAIL(error, FF_ERROR_INPUT, "llc's finished MIR cannot be read from line %u on: %s",
                       document->line, tree.problem);
    const ff_node_t *frame = ff_node_find(&tree.root, "frameInfo");
    ff_finished_function_t function = {
        .name = g_string_chunk_insert_const(finished->strings, ff_node_string(&tree.root, "name")),
        .is_entry = says(ff_node_find(&tree.root, "machineFunctionInfo"), "isEntryFunction", "true"),
        .adjusts_stack = says(frame, "adjustsStack", "true"),
        .stack_size = number_of(frame, "stackSize"),
        .max_alignment = MAX(number_of(frame, "maxAlignment"), 1),
    };
    if (!*function.name) {
        g_autofree char *name =
            ff_module_name_unnamed(finished->module, function.is_entry, ++finished->unnamed_count);
        function.name = g_string_chunk_insert_const(finished->strings, name);
    }
    if (function.adjusts_stack)
        function.call_frame_size = number_of(frame, "maxCallFrameSize");
    read_objects(&function, &tree.root, document->body);
    if (says(frame, "hasCalls", "true") || says(frame, "hasTailCall", "true"))
        read_calls(finished, &function, document->body);
    arrput(finished->functions, function);
    return true;
}

bool ff_finished_read(ff_finished_t *finished, GBytes *text, GError **error) {
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    *finished = (ff_finished_t){.text = g_bytes_ref(text), .strings = g_string_chunk_new(1024)};
    ff_document_t *documents = size ? ff_documents_split((ff_span_t){data, data + size}) : NULL;
    bool is_read = (documents && documents[0].is_module) ||
                   FF_FAIL(error, FF_ERROR_INPUT, "llc's finished MIR does not begin with its IR");
    if (is_read) {
        finished->ir = documents[0].text;
        finished->module = ff_module_scan(finished->ir);
    }
    for (uint32_t i = 1; is_read && i < FF_COUNT(documents); i++)
        is_read = read_function(finished, &documents[i], error);
    arrfree(documents);
    return is_read;
}

void ff_finished_clear(ff_finished_t *finished) {
    FF_EACH (function, finished->functions) {
        arrfree(function->objects);
        arrfree(function->calls);
    }
    arrfree(finished->functions);
    g_clear_pointer(&finished->module, ff_module_destroy);
    g_clear_pointer(&finished->strings, g_string_chunk_free);
    g_clear_pointer(&finished->text, g_bytes_unref);
}

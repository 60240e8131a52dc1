/* The YAML around a function's body. */
#include "mir/fields.h"

/* Parses the document without its body and, if we could split it, without its list of registers. */
static bool parse_tree(ff_reader_t *reader) {
    const ff_document_t *document = &reader->source->document;
    ff_span_t cuts[] = {ff_split_registers(reader) ? document->registers : (ff_span_t){0}, document->body};
    bool is_body_first = cuts[0].begin && cuts[1].begin && cuts[1].begin < cuts[0].begin;
    ff_span_t pieces[G_N_ELEMENTS(cuts) + 1] = {document->text};
    size_t count = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        ff_span_t cut = cuts[i ^ is_body_first];
        if (cut.begin) {
            pieces[count - 1].end = cut.begin;
            pieces[count++] = (ff_span_t){cut.end, document->text.end};
        }
    }
    return ff_tree_parse(&reader->source->header, pieces, count);
}

bool ff_parse_header(ff_reader_t *reader) {
    ff_source_t *source = reader->source;
    const ff_tree_t *tree = &source->header;
    const ff_node_t *root = &tree->root;
    const char *start = source->document.text.begin;
    if (source->document.is_module)
        return FF_READER_FAIL(reader, start, "only the first document may be an IR module");
    if (ff_span_length(source->document.text) > FF_MIR_MAX_DOCUMENT_BYTES)
        return FF_READER_FAIL(reader, start, "the function has more than %d bytes of text",
                              FF_MIR_MAX_DOCUMENT_BYTES);
    bool is_parsed = parse_tree(reader);
    source->name = g_utf8_make_valid(ff_node_string(root, "name"), -1);
    if (!is_parsed)
        return FF_READER_FAIL(reader, tree->problem_at, "bad YAML: %s", tree->problem);
    const ff_node_t *name = ff_node_find(root, "name");
    if (!name || name->kind != FF_NODE_SCALAR)
        return FF_READER_FAIL(reader, root->text.begin, "expected a machine function, which has a `name:`");
    const ff_node_t *body = ff_node_find(root, "body");
    if (!body)
        return FF_READER_FAIL(reader, source->document.text.end, "the function has no `body:`");
    if (!source->document.body.begin || !ff_span_is_empty(body->text) || root->is_flow)
        return FF_READER_FAIL(reader, body->key_text.begin,
                              "the body must be a literal block, as in `body: |`");
    return true;
}

static uint32_t llvm_version(const ff_node_t *root, const ff_node_t *frame, const ff_node_t *info) {
    static const char *const newer_keys[] = {"noPhis", "isSSA", "noVRegs", "hasFakeUses", "hasEHContTarget"};
    for (size_t i = 0; i < G_N_ELEMENTS(newer_keys); i++)
        if (ff_node_find(root, newer_keys[i]))
            return 22;
    if (ff_node_find(info, "spillPhysVGPRs"))
        return 22;
    const ff_node_t *save_point = ff_node_find(frame, "savePoint");
    if (save_point && save_point->kind == FF_NODE_SEQUENCE)
        return 22;
    return ff_node_find(root, "hasEHCatchret") || (save_point && save_point->kind == FF_NODE_SCALAR) ? 19 : 0;
}

/* `omitted` is llc's default, so that -simplify-mir makes no difference. */
static bool read_physreg(ff_reader_t *reader, const ff_node_t *info, const char *key, const char *omitted,
                         ff_physreg_t *reg) {
    const ff_node_t *node = NULL;
    return ff_field_node(reader, info, key, FF_NODE_SCALAR, &node) &&
           ff_value_physreg(reader, node ? node->text.begin : reader->source->document.text.begin,
                            node ? node->value : omitted, reg);
}

static bool read_physregs(ff_reader_t *reader, const ff_node_t *info, const char *key,
                          ff_physreg_t **registers) {
    const ff_node_t *list = NULL;
    if (!ff_field_node(reader, info, key, FF_NODE_SEQUENCE, &list))
        return false;
    for (uint32_t i = 0; list && i < FF_COUNT(list->children); i++) {
        const ff_node_t *item = &list->children[i];
        if (!*item->value)
            return FF_READER_FAIL(reader, item->text.begin, "`%s` must be a list of registers", key);
        if (!ff_value_physreg(reader, item->text.begin, item->value, arraddnptr(*registers, 1)))
            return false;
    }
    return true;
}

static bool read_target_info(ff_reader_t *reader, const ff_node_t *info) {
    ff_function_t *function = reader->function;
    ff_properties_t *properties = &function->properties;
    return ff_field_flag(reader, info, "isEntryFunction", FF_FUNCTION_ENTRY, &properties->flags) &&
           ff_field_flag(reader, info, "hasSpilledSGPRs", FF_FUNCTION_SPILLS_SGPRS, &properties->flags) &&
           read_physreg(reader, info, "longBranchReservedReg", "", &properties->long_branch) &&
           read_physreg(reader, info, "scratchRSrcReg", "$private_rsrc_reg", &properties->scratch_resource) &&
           read_physreg(reader, info, "stackPtrOffsetReg", "$sp_reg", &properties->stack_pointer) &&
           read_physreg(reader, info, "frameOffsetReg", "$fp_reg", &properties->frame_pointer) &&
           read_physreg(reader, info, "sgprForEXECCopy", "", &properties->exec_copy) &&
           read_physregs(reader, info, "spillPhysVGPRs", &function->spill_vgprs) &&
           read_physregs(reader, info, "wwmReservedRegs", &function->wwm_registers);
}

static bool note_live_ins(ff_reader_t *reader, const ff_node_t *root) {
    const ff_node_t *list = NULL;
    if (!ff_field_node(reader, root, "liveins", FF_NODE_SEQUENCE, &list))
        return false;
    for (uint32_t i = 0; list && i < FF_COUNT(list->children); i++)
        ff_value_note_vreg(reader, ff_node_string(&list->children[i], "virtual-reg"));
    return true;
}

bool ff_read_header(ff_reader_t *reader) {
    const ff_node_t *root = &reader->source->header.root;
    const ff_node_t *frame = NULL;
    const ff_node_t *info = NULL;
    if (!ff_field_node(reader, root, "frameInfo", FF_NODE_MAPPING, &frame) ||
        !ff_field_node(reader, root, "machineFunctionInfo", FF_NODE_MAPPING, &info))
        return false;
    ff_properties_t *properties = &reader->function->properties;
    uint32_t *flags = &properties->flags;
    properties->llvm_version = llvm_version(root, frame, info);
    return ff_field_flag(reader, root, "exposesReturnsTwice", FF_FUNCTION_RETURNS_TWICE, flags) &&
           ff_field_flag(reader, root, "tracksRegLiveness", FF_FUNCTION_TRACKS_LIVENESS, flags) &&
           ff_field_flag(reader, frame, "hasCalls", FF_FUNCTION_HAS_CALLS, flags) &&
           ff_field_flag(reader, frame, "isCalleeSavedInfoValid", FF_FUNCTION_CALLEE_SAVES_DONE, flags) &&
           ff_field_alignment(reader, frame, "maxAlignment", &properties->max_alignment) &&
           ff_read_registers(reader) && note_live_ins(reader, root) && ff_read_objects(reader) &&
           read_target_info(reader, info);
}

/* LLVM 19 names a block. LLVM 22 has a list of `point:`, which its shrink-wrapping fills with one. */
static bool read_point(ff_reader_t *reader, const char *key, uint32_t *block) {
    const ff_node_t *node = ff_node_find(ff_node_find(&reader->source->header.root, "frameInfo"), key);
    if (!node || (!*node->value && !node->children))
        return true;
    if (FF_COUNT(node->children) > 1)
        return FF_READER_FAIL(reader, node->text.begin, "`%s` must name one block, not several", key);
    ff_span_t text = ff_span_of(node->children ? ff_node_string(node->children, "point") : node->value);
    ff_cursor_t cursor = {text.begin, text.end, NULL};
    uint32_t number = 0;
    if (ff_cursor_take_prefix(&cursor, "%bb.") && ff_cursor_take_numbered(&cursor, &number))
        for (uint32_t i = 0; i < FF_COUNT(reader->function->blocks); i++)
            if (reader->function->blocks[i].number == number)
                *block = i + 1;
    return *block || FF_READER_FAIL(reader, node->text.begin, "`%s` must name a block of the body, not `%s`",
                                    key, ff_span_show(text).text);
}

bool ff_read_save_points(ff_reader_t *reader) {
    ff_properties_t *properties = &reader->function->properties;
    return read_point(reader, "savePoint", &properties->save_block) &&
           read_point(reader, "restorePoint", &properties->restore_block);
}

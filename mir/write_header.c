/* Patches the entries and values of the header that a rewrite changed. */
#include "mir/edit_yaml.h"

#include <inttypes.h>

static char *quote_physreg(const ff_mir_writer_t *writer, ff_physreg_t reg) {
    GString *text = g_string_new("'");
    if (reg != FF_NOREG)
        ff_print_physreg(writer, reg, text);
    return g_string_free(g_string_append_c(text, '\''), false);
}

static const char *boolean(uint32_t value) {
    return value ? "true" : "false";
}

static char *print_register(const ff_mir_writer_t *writer, uint32_t index) {
    const ff_vreg_t *vreg = &writer->after->vregs[index];
    uint32_t hint = index < FF_COUNT(writer->source->vregs) ? writer->source->vregs[index].hint : FF_NONE;
    g_autofree char *preferred = vreg->preferred == FF_NOREG && hint != FF_NONE
                                     ? g_strdup_printf("'%%%u'", hint)
                                     : quote_physreg(writer, vreg->preferred);
    GString *entry = g_string_new(NULL);
    ff_entry_add(writer, entry, "id: %u", writer->vregs[index].number);
    ff_entry_add(writer, entry, "class: %s", writer->after->names[vreg->class_name]);
    ff_entry_add(writer, entry, "preferred-register: %s", preferred);
    const ff_properties_t *properties = &writer->before->properties;
    bool is_whole_wave = vreg->flags & FF_VREG_WHOLE_WAVE;
    if (!ff_has_llvm19_forms(properties) && (properties->llvm_version != 0 || is_whole_wave))
        ff_entry_add(writer, entry, "flags: [ %s ]", is_whole_wave ? "WWM_REG" : "");
    return ff_entry_finish(entry);
}

static bool vregs_equal(const ff_vreg_t *a, const ff_vreg_t *b) {
    return a->class_name == b->class_name && a->flags == b->flags && a->preferred == b->preferred;
}

static void write_registers(ff_mapping_editor_t *document) {
    ff_mir_writer_t *writer = document->writer;
    const ff_source_t *source = writer->source;
    FF_EACH (index, source->header_vregs)
        writer->vregs[*index].has_entry |= writer->vregs[*index].needs_class;
    ff_item_t *items = NULL;
    for (uint32_t i = 0; i < FF_COUNT(writer->after->vregs); i++) {
        ff_item_t item = {.old = i < FF_COUNT(source->vregs) ? source->vregs[i].entry : (ff_span_t){0}};
        if (!writer->vregs[i].has_entry)
            continue;
        if (!item.old.begin || !vregs_equal(&writer->before->vregs[i], &writer->after->vregs[i]))
            item.text = print_register(writer, i);
        arrput(items, item);
    }
    ff_set_list(document, "registers", items);
}

/* A key that the function does not record keeps its old value. */
static void carry_over(const ff_mir_writer_t *writer, const ff_node_t *old, const char *key,
                       const char *omitted, GString *entry) {
    const ff_node_t *field = ff_node_find(old, key);
    if (!field || !*field->value) {
        ff_entry_add(writer, entry, "%s: %s", key, omitted);
    } else if (strchr("'\"", *field->text.begin) || ff_is_word(field->text)) {
        ff_entry_add(writer, entry, "%s: %.*s", key, (int)ff_span_length(field->text), field->text.begin);
    } else {
        /* It needed no quotes outside braces. */
        g_autoptr(GString) value = g_string_new(field->value);
        g_string_replace(value, "'", "''", 0);
        ff_entry_add(writer, entry, "%s: '%s'", key, value->str);
    }
}

static char *print_object(const ff_mir_writer_t *writer, uint32_t index) {
    const ff_object_t *object = &writer->after->objects[index];
    const ff_node_t *old = index < FF_COUNT(writer->source->objects) ? writer->source->objects[index] : NULL;
    bool is_fixed = object->flags & FF_OBJECT_FIXED;
    GString *entry = g_string_new(NULL);
    ff_entry_add(writer, entry, "id: %u", object->id);
    if (!is_fixed)
        carry_over(writer, old, "name", "''", entry);
    ff_entry_add(writer, entry, "type: %s", ff_object_type_names[object->type]);
    if (is_fixed)
        ff_entry_add(writer, entry, "offset: %" PRId64, object->offset);
    else
        carry_over(writer, old, "offset", "0", entry);
    if (object->type != FF_OBJECT_VARIABLE_SIZED)
        ff_entry_add(writer, entry, "size: %" PRId64, object->size);
    ff_entry_add(writer, entry, "alignment: %u", object->alignment);
    ff_entry_add(writer, entry, "stack-id: %s", ff_stack_id_names[object->stack_id]);
    if (is_fixed && object->type != FF_OBJECT_SPILL_SLOT) {
        ff_entry_add(writer, entry, "isImmutable: %s", boolean(object->flags & FF_OBJECT_IMMUTABLE));
        ff_entry_add(writer, entry, "isAliased: %s", boolean(object->flags & FF_OBJECT_ALIASED));
    }
    carry_over(writer, old, "callee-saved-register", "''", entry);
    carry_over(writer, old, "callee-saved-restored", "true", entry);
    if (!is_fixed && object->flags & FF_OBJECT_LOCAL_OFFSET)
        ff_entry_add(writer, entry, "local-offset: %" PRId64, object->offset);
    carry_over(writer, old, "debug-info-variable", "''", entry);
    carry_over(writer, old, "debug-info-expression", "''", entry);
    carry_over(writer, old, "debug-info-location", "''", entry);
    return ff_entry_finish(entry);
}

static bool objects_equal(const ff_object_t *a, const ff_object_t *b) {
    return a->id == b->id && a->type == b->type && a->stack_id == b->stack_id && a->flags == b->flags &&
           a->alignment == b->alignment && a->size == b->size && a->offset == b->offset;
}

/* `list` is FF_OBJECT_FIXED or 0. */
static bool is_listed(const ff_function_t *function, uint32_t index, uint32_t list) {
    return index < FF_COUNT(function->objects) &&
           (function->objects[index].flags & (FF_OBJECT_FIXED | FF_OBJECT_REMOVED)) == list;
}

static void write_objects(ff_mapping_editor_t *document, const char *key, uint32_t list) {
    const ff_mir_writer_t *writer = document->writer;
    ff_item_t *items = NULL;
    for (uint32_t i = 0; i < FF_COUNT(writer->before->objects); i++) {
        if (!is_listed(writer->before, i, list))
            continue;
        ff_item_t item = {.old = writer->source->objects[i]->text,
                          .is_removed = !is_listed(writer->after, i, list)};
        if (!item.is_removed && !objects_equal(&writer->before->objects[i], &writer->after->objects[i]))
            item.text = print_object(writer, i);
        arrput(items, item);
    }
    for (uint32_t i = 0; i < FF_COUNT(writer->after->objects); i++)
        if (is_listed(writer->after, i, list) && !is_listed(writer->before, i, list))
            arrput(items, (ff_item_t){.text = print_object(writer, i)});
    ff_set_list(document, key, items);
}

static void write_frame_info(ff_mir_writer_t *writer) {
    const ff_properties_t *before = &writer->before->properties;
    const ff_properties_t *after = &writer->after->properties;
    ff_mapping_editor_t section = ff_edit_section(writer, "frameInfo", "localFrameSize");
    if (before->max_alignment != after->max_alignment) {
        g_autofree char *value = g_strdup_printf("%u", after->max_alignment);
        ff_set_value(&section, "maxAlignment", value);
    }
    if ((before->flags ^ after->flags) & FF_FUNCTION_CALLEE_SAVES_DONE)
        ff_set_value(&section, "isCalleeSavedInfoValid",
                     boolean(after->flags & FF_FUNCTION_CALLEE_SAVES_DONE));
    ff_finish_section(&section);
}

static void write_physregs(ff_mapping_editor_t *section, const char *key, const ff_physreg_t *before,
                           const ff_physreg_t *after) {
    const ff_node_t *list = ff_node_find(section->node, key);
    ff_item_t *items = NULL;
    for (uint32_t i = 0; i < MAX(FF_COUNT(before), FF_COUNT(after)); i++) {
        ff_item_t item = {.is_removed = i >= FF_COUNT(after)};
        if (i < FF_COUNT(before))
            item.old = list->children[i].text;
        if (i < FF_COUNT(after) && (i >= FF_COUNT(before) || before[i] != after[i]))
            item.text = quote_physreg(section->writer, after[i]);
        arrput(items, item);
    }
    ff_set_list(section, key, items);
}

static void write_physreg(ff_mapping_editor_t *section, const char *key, ff_physreg_t before,
                          ff_physreg_t after) {
    if (before == after)
        return;
    g_autofree char *value = quote_physreg(section->writer, after);
    ff_set_value(section, key, value);
}

static void write_target_info(ff_mir_writer_t *writer) {
    const ff_function_t *before = writer->before;
    const ff_function_t *after = writer->after;
    ff_mapping_editor_t section = ff_edit_section(writer, "machineFunctionInfo", "vgprForAGPRCopy");
    if ((before->properties.flags ^ after->properties.flags) & FF_FUNCTION_SPILLS_SGPRS)
        ff_set_value(&section, "hasSpilledSGPRs",
                     boolean(after->properties.flags & FF_FUNCTION_SPILLS_SGPRS));
    if (!ff_has_llvm19_forms(&before->properties))
        write_physregs(&section, "spillPhysVGPRs", before->spill_vgprs, after->spill_vgprs);
    write_physregs(&section, "wwmReservedRegs", before->wwm_registers, after->wwm_registers);
    write_physreg(&section, "sgprForEXECCopy", before->properties.exec_copy, after->properties.exec_copy);
    write_physreg(&section, "longBranchReservedReg", before->properties.long_branch,
                  after->properties.long_branch);
    ff_finish_section(&section);
}

void ff_write_header(ff_mir_writer_t *writer) {
    ff_mapping_editor_t document = ff_edit_document(writer);
    write_registers(&document);
    write_frame_info(writer);
    write_objects(&document, "fixedStack", FF_OBJECT_FIXED);
    write_objects(&document, "stack", 0);
    write_target_info(writer);
}

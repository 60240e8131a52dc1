/* The `registers:` list, which is a quarter of a typical file. Where it is laid out as llc prints it, we cut
 * it into entries, and libyaml parses each distinct one once. */
#include "mir/fields.h"

/* The problem with the entry, or NULL after adding its form. */
static const char *add_form(ff_register_forms_t *forms, const ff_node_t *entry) {
    const ff_node_t *flags = ff_node_find(entry, "flags");
    ff_register_form_t form = {.has_flags = flags != NULL};
    if (!*ff_node_string(entry, "class"))
        return "a register needs a `class:`";
    if (flags) {
        if (flags->kind != FF_NODE_SEQUENCE && !ff_span_is_empty(flags->text))
            return "`flags` must be a list";
        FF_EACH (flag, flags->children) {
            if (strcmp(flag->value, "WWM_REG") != 0)
                return "the only flag of an AMDGPU register is WWM_REG";
            form.flags |= FF_VREG_WHOLE_WAVE;
        }
    }
    form.class_name = g_strdup(ff_node_string(entry, "class"));
    form.preferred = g_strdup(ff_node_string(entry, "preferred-register"));
    arrput(forms->forms, form);
    return NULL;
}

/* `tail` is all that follows an entry's id. FF_NONE if that does not make one sound entry. */
static uint32_t find_form(ff_register_forms_t *forms, ff_span_t tail) {
    uint32_t index = ff_text_map_find(forms->indices, tail);
    if (index != FF_NONE)
        return index;
    g_auto(ff_tree_t) tree = {0};
    ff_span_t pieces[] = {ff_span_of("{ id: 0"), tail};
    if (!ff_tree_parse(&tree, pieces, G_N_ELEMENTS(pieces)) || !tree.root.is_flow ||
        tree.root.text.end != tail.end || add_form(forms, &tree.root))
        return FF_NONE;
    index = FF_COUNT(forms->forms) - 1;
    ff_text_map_add(forms->indices, tail, index);
    return index;
}

/* Takes `- { id: N, ... }`, which starts on `line` and which llc may have wrapped once. */
static bool split_entry(ff_reader_t *reader, ff_span_t line, ff_span_t *rest, ff_span_t *previous_tail) {
    ff_cursor_t cursor = {line.begin, line.end, NULL};
    ff_register_entry_t entry = {0};
    if (!ff_cursor_take_prefix(&cursor, "- { id: "))
        return false;
    const char *digits = cursor.at;
    if (!ff_cursor_take_index(&cursor, &entry.number) || ff_cursor_here(&cursor) != ',' ||
        (*digits == '0' && entry.number != 0))
        return false;
    entry.text = ff_span_trim_end((ff_span_t){line.begin + strlen("- "), line.end});
    while (entry.text.end[-1] == ',' && !ff_span_is_empty(*rest))
        entry.text = ff_span_trim_end((ff_span_t){entry.text.begin, ff_span_take_line(rest).end});
    /* Neighbours mostly have one form, and comparing is quicker than hashing. */
    ff_span_t tail = {cursor.at, entry.text.end};
    entry.form = ff_spans_equal(tail, *previous_tail) ? arrlast(reader->register_entries).form
                                                      : find_form(reader->register_forms, tail);
    *previous_tail = tail;
    arrput(reader->register_entries, entry);
    return entry.form != FF_NONE;
}

bool ff_split_registers(ff_reader_t *reader) {
    ff_span_t rest = reader->source->document.registers;
    ff_span_t previous_tail = ff_span_of("");
    while (!ff_span_is_empty(rest)) {
        ff_span_t line = ff_span_trim_start(ff_span_take_line(&rest));
        if (!ff_span_is_empty(line) && *line.begin != '#' &&
            !split_entry(reader, line, &rest, &previous_tail)) {
            arrfree(reader->register_entries);
            return false;
        }
    }
    return reader->register_entries != NULL;
}

static bool add_parsed_entry(ff_reader_t *reader, const ff_node_t *node) {
    int64_t number = 0;
    if (!ff_field_require(reader, node, "id") || !ff_field_integer(reader, node, "id", 0, INT32_MAX, &number))
        return false;
    ff_register_entry_t entry = {node->text, (uint32_t)number, FF_COUNT(reader->register_forms->forms)};
    arrput(reader->register_entries, entry);
    const char *problem = add_form(reader->register_forms, node);
    return !problem || FF_READER_FAIL(reader, node->text.begin, "%s", problem);
}

static bool resolve_form(ff_reader_t *reader, const char *at, ff_register_form_t *form) {
    form->vreg = (ff_vreg_t){.flags = form->flags};
    if (!ff_reader_class(reader, at, ff_span_of(form->class_name), &form->vreg.class_name) ||
        (*form->preferred != '%' && !ff_value_physreg(reader, at, form->preferred, &form->vreg.preferred)))
        return false;
    if (form->has_flags)
        reader->function->properties.llvm_version = 22;
    form->resolved_in = reader->source->document.text.begin;
    return true;
}

static bool add_vreg(ff_reader_t *reader, const ff_register_entry_t *entry) {
    ff_register_form_t *form = &reader->register_forms->forms[entry->form];
    const char *at = entry->text.begin;
    ff_vreg_source_t source = {
        .entry = entry->text, .number = entry->number, .hint = FF_NONE, .declared_at = FF_NONE};
    if (ff_reader_find_vreg(reader, (ff_span_t){0}, entry->number) != FF_NONE)
        return FF_READER_FAIL(reader, at, "%%%u is listed twice", entry->number);
    if (form->resolved_in != reader->source->document.text.begin && !resolve_form(reader, at, form))
        return false;
    if (*form->preferred == '%')
        source.hint = ff_value_note_vreg(reader, form->preferred);
    return ff_reader_add_vreg(reader, at, source, form->vreg);
}

bool ff_read_registers(ff_reader_t *reader) {
    const ff_node_t *list = NULL;
    if (!ff_field_node(reader, &reader->source->header.root, "registers", FF_NODE_SEQUENCE, &list))
        return false;
    if (list) {
        FF_EACH (node, list->children) {
            if (!add_parsed_entry(reader, node))
                return false;
        }
    }
    arrsetcap(reader->function->vregs, arrlenu(reader->register_entries));
    arrsetcap(reader->source->vregs, arrlenu(reader->register_entries));
    FF_EACH (entry, reader->register_entries) {
        if (!add_vreg(reader, entry))
            return false;
    }
    return true;
}

void ff_register_forms_clear(ff_register_forms_t *forms) {
    FF_EACH (form, forms->forms) {
        g_free(form->class_name);
        g_free(form->preferred);
    }
    arrfree(forms->forms);
    g_hash_table_unref(forms->indices);
}

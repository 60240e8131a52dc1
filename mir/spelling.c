#include "mir/spelling.h"

enum {
    MAX_NODE_DEPTH = 64, /* deeper nodes keep their numbers */
};

ff_speller_t ff_speller_for(const ff_mir_file_t *file, const ff_source_t *source, ff_text_map_t *contents) {
    ff_ir_facts_t facts = {0};
    if (file->module)
        ff_module_facts(file->module, source->name, &facts);
    ff_speller_t speller = {
        .module = file->module,
        .values = ff_ir_values_scan(facts.definition),
        .contents = contents,
        .own_indices = ff_text_map_new(),
        .spelt_nodes = ff_text_map_new(),
    };
    const ff_node_t *list = ff_node_find(&source->header.root, "machineMetadataNodes");
    for (uint32_t i = 0; list && i < FF_COUNT(list->children); i++) {
        ff_span_t content = ff_span_of(list->children[i].value);
        ff_text_map_add(speller.own_indices, ff_ir_take_node_number(&content), i);
        arrput(speller.own_nodes, content);
    }
    return speller;
}

void ff_speller_clear(ff_speller_t *speller) {
    ff_ir_values_destroy(speller->values);
    g_hash_table_unref(speller->own_indices);
    g_hash_table_unref(speller->spelt_nodes);
    arrfree(speller->own_nodes);
}

static ff_span_t content_of(const ff_speller_t *speller, ff_span_t number) {
    uint32_t index = ff_text_map_find(speller->own_indices, number);
    if (index != FF_NONE)
        return speller->own_nodes[index];
    return speller->module ? ff_module_node(speller->module, number) : (ff_span_t){0};
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NODE_DEPTH bounds it. */
static void spell_tokens(ff_speller_t *speller, ff_span_t text, uint32_t depth, GString *out);

static uint32_t spell_node(ff_speller_t *speller, ff_span_t number, uint32_t depth) {
    uint32_t index = ff_text_map_find(speller->spelt_nodes, number);
    if (index != FF_NONE)
        return index;
    g_autoptr(GString) spelling = g_string_new(NULL);
    ff_span_t content = ff_span_trim_start(content_of(speller, number));
    if (ff_span_is_empty(content) || depth == MAX_NODE_DEPTH) {
        ff_span_append(spelling, number);
        return ff_text_map_intern(speller->contents, spelling);
    }
    if (ff_span_starts(content, "distinct !{"))
        g_string_printf(spelling, "<%u>", speller->distinct_count++);
    /* A node that refers to itself finds this. */
    ff_text_map_add(speller->spelt_nodes, number, ff_text_map_intern(speller->contents, spelling));
    spell_tokens(speller, content, depth + 1, spelling);
    index = ff_text_map_intern(speller->contents, spelling);
    ff_text_map_add(speller->spelt_nodes, number, index);
    return index;
}

static void spell_tokens(ff_speller_t *speller, ff_span_t text, uint32_t depth, GString *out) {
    /* Debug information leads to most of the module, so its references are not followed. */
    bool is_debug = false;
    bool follows_mark = false;
    for (ff_span_t token; token = ff_ir_take_token(&text), !ff_span_is_empty(token);) {
        if (!follows_mark || !g_ascii_isdigit(*token.begin))
            ff_span_append(out, token);
        else if (!is_debug)
            g_string_append_printf(out, "%u", spell_node(speller, token, depth));
        g_string_append_c(out, ' ');
        is_debug |= follows_mark && ff_span_starts(token, "DI");
        follows_mark = ff_span_is(token, "!");
    }
}
/* NOLINTEND(misc-no-recursion) */

void ff_spell(ff_speller_t *speller, ff_span_t text, GString *out) {
    if (ff_span_starts(text, "%ir.")) {
        g_string_append(out, "%ir.");
        ff_ir_append_stable_name(speller->values, (ff_span_t){text.begin + strlen("%ir."), text.end}, out);
    } else {
        spell_tokens(speller, text, 0, out);
    }
}

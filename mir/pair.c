#include "mir/pair.h"

#include "mir/spelling.h"
#include "mir/syntax.h"

typedef struct {
    const ff_source_t *source;
    ff_function_t *function;
    ff_speller_t speller;
    ff_syntax_t syntax; /* of the instruction that was scanned last */
    GString *spelling;
} side_t;

static side_t side_of(const ff_mir_file_t *file, uint32_t index, ff_text_map_t *node_contents) {
    const ff_source_t *source = &file->sources[index];
    return (side_t){
        .source = source,
        .function = ff_function_copy(source->function),
        .speller = ff_speller_for(file, source, node_contents),
        .spelling = g_string_new(NULL),
    };
}

static void side_clear(side_t *side) {
    ff_speller_clear(&side->speller);
    ff_syntax_clear(&side->syntax);
    g_string_free(side->spelling, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(side_t, side_clear)

static const GString *spell(side_t *side, ff_span_t text) {
    g_string_truncate(side->spelling, 0);
    ff_spell(&side->speller, text, side->spelling);
    return side->spelling;
}

static void renumber_symbols(side_t *side, ff_text_map_t *symbols) {
    uint32_t count = FF_COUNT(side->source->symbols);
    g_autofree uint32_t *numbers = g_new0(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = ff_text_map_intern(symbols, spell(side, side->source->symbols[i]));
    FF_EACH (operand, side->function->operands)
        if (operand->kind == FF_OPERAND_SYMBOL)
            operand->value = numbers[operand->value];
    FF_EACH (access, side->function->accesses) {
        if (access->pointer_kind == FF_POINTER_VALUE)
            access->ir_root = ff_ir_root(side->speller.values, side->source->symbols[access->pointer]);
        if (access->pointer_kind == FF_POINTER_VALUE || access->pointer_kind == FF_POINTER_PSEUDO)
            access->pointer = numbers[access->pointer];
    }
}

static const GString *vreg_key(side_t *side, uint32_t index, bool as_llc_numbers) {
    const ff_vreg_source_t *vreg = &side->source->vregs[index];
    g_string_truncate(side->spelling, 0);
    if (ff_span_is_empty(vreg->name))
        ff_append_number(side->spelling, as_llc_numbers ? index : vreg->number);
    else
        ff_span_append(side->spelling, vreg->name);
    return side->spelling;
}

/* For each virtual register of `after`, the index of its namesake in `before`, or else one above those. */
static uint32_t *match_vregs(side_t *before, side_t *after, bool as_llc_numbers) {
    g_autoptr(GHashTable) indices = ff_text_map_new();
    for (uint32_t i = 0; i < FF_COUNT(before->source->vregs); i++)
        ff_text_map_intern(indices, vreg_key(before, i, as_llc_numbers));
    uint32_t *matches = g_new0(uint32_t, FF_COUNT(after->source->vregs) + 1);
    for (uint32_t i = 0; i < FF_COUNT(after->source->vregs); i++)
        matches[i] = ff_text_map_intern(indices, vreg_key(after, i, false));
    return matches;
}

/* Whether `after` first names the registers of `before` in the same order, and leaves none out. */
static bool keeps_order(const ff_function_t *before, const ff_function_t *after, const uint32_t *matches) {
    uint32_t count = FF_COUNT(before->vregs);
    g_autofree uint32_t *ranks = g_new0(uint32_t, count + 1);
    uint32_t named = 0;
    FF_EACH (operand, before->operands)
        if (operand->kind == FF_OPERAND_VREG && !ranks[operand->value])
            ranks[operand->value] = ++named;
    uint32_t seen = 0;
    FF_EACH (operand, after->operands) {
        if (operand->kind != FF_OPERAND_VREG || matches[operand->value] >= count)
            continue;
        if (ranks[matches[operand->value]] > seen + 1)
            return false;
        seen = MAX(seen, ranks[matches[operand->value]]);
    }
    return seen == named;
}

/* Gives a register one index on both sides. Our writer keeps its number. llc numbers registers anew as it
 * reads them, in the order that our reader gives them too. */
static void renumber_vregs(side_t *before, side_t *after) {
    ff_function_t *function = after->function;
    g_autofree uint32_t *matches = match_vregs(before, after, false);
    if (!keeps_order(before->function, function, matches)) {
        g_free(matches);
        matches = match_vregs(before, after, true);
    }
    ff_vreg_t *vregs = NULL;
    FF_EACH (vreg, before->function->vregs)
        arrput(vregs, *vreg);
    for (uint32_t i = 0; i < FF_COUNT(function->vregs); i++) {
        if (matches[i] < FF_COUNT(vregs))
            vregs[matches[i]] = function->vregs[i];
        else
            arrput(vregs, function->vregs[i]);
    }
    arrfree(function->vregs);
    function->vregs = vregs;
    FF_EACH (operand, function->operands)
        if (operand->kind == FF_OPERAND_VREG)
            operand->value = matches[operand->value];
}

/* The reader has scanned this text, so it cannot fail. */
static void scan(side_t *side, uint32_t instruction) {
    ff_span_t text = side->source->instructions[instruction].text;
    ff_scan_instruction(&(ff_cursor_t){text.begin, text.end, NULL}, &side->syntax);
}

static void spell_markers(side_t *side) {
    ff_cursor_t cursor = {side->syntax.trailer.begin, side->syntax.trailer.end, NULL};
    ff_span_t marker;
    while (ff_cursor_peek(&cursor) && ff_cursor_take_until(&cursor, ",", &marker)) {
        if (!ff_span_starts(marker, "debug-"))
            ff_spell(&side->speller, marker, side->spelling);
        ff_cursor_take(&cursor, ',');
    }
}

static void number_unrecorded_flags(side_t *side, ff_text_map_t *combinations) {
    for (uint32_t i = 0; i < FF_COUNT(side->function->instructions); i++) {
        scan(side, i);
        g_string_truncate(side->spelling, 0);
        FF_EACH (flag, side->syntax.other_flags)
            ff_spell(&side->speller, *flag, side->spelling);
        spell_markers(side);
        if (side->spelling->len)
            side->function->instructions[i].flags |= (ff_text_map_intern(combinations, side->spelling) + 1)
                                                     << FF_INSTRUCTION_FLAG_BITS;
    }
}

/* Spills come and go. Every other memory access keeps its place in the order. */
static uint32_t next_access(const side_t *side, uint32_t from) {
    const ff_function_t *function = side->function;
    for (uint32_t i = from; i < FF_COUNT(function->instructions); i++)
        if (function->instructions[i].accesses.count &&
            !g_str_has_prefix(function->names[function->instructions[i].opcode], "SI_SPILL_"))
            return i;
    return FF_NONE;
}

static bool spelt_alike(side_t *before, ff_span_t old, side_t *after, ff_span_t new) {
    return g_string_equal(spell(before, old), spell(after, new));
}

/* The function records `invariant`, and a rewrite may drop it. */
static const GString *spell_access_flags(side_t *side, const ff_access_syntax_t *access) {
    if (!access->invariant.begin)
        return spell(side, access->flags);
    spell(side, (ff_span_t){access->flags.begin, access->invariant.begin});
    ff_spell(&side->speller, (ff_span_t){access->invariant.end, access->flags.end}, side->spelling);
    return side->spelling;
}

static bool keeps_details(side_t *before, const ff_access_syntax_t *old, side_t *after,
                          const ff_access_syntax_t *new) {
    for (size_t kind = 0; kind < FF_METADATA_COUNT; kind++)
        if (new->metadata[kind].begin &&
            !spelt_alike(before, old->metadata[kind], after, new->metadata[kind]))
            return false;
    return spelt_alike(before, old->action, after, new->action) &&
           g_string_equal(spell_access_flags(before, old), spell_access_flags(after, new));
}

static bool instruction_keeps_details(side_t *before, uint32_t old, side_t *after, uint32_t new) {
    if (old == FF_NONE || new == FF_NONE)
        return false;
    scan(before, old);
    scan(after, new);
    if (FF_COUNT(before->syntax.accesses) != FF_COUNT(after->syntax.accesses))
        return false;
    for (uint32_t i = 0; i < FF_COUNT(after->syntax.accesses); i++)
        if (!keeps_details(before, &before->syntax.accesses[i], after, &after->syntax.accesses[i]))
            return false;
    return true;
}

static void compare_details(side_t *before, side_t *after, ff_mir_pair_t *pair) {
    uint32_t old = next_access(before, 0);
    uint32_t new = next_access(after, 0);
    while (instruction_keeps_details(before, old, after, new)) {
        old = next_access(before, old + 1);
        new = next_access(after, new + 1);
    }
    pair->details_differ = old != FF_NONE || new != FF_NONE;
    pair->differing[0] = old;
    pair->differing[1] = new;
}

ff_mir_pair_t ff_mir_pair(const ff_mir_file_t *before, uint32_t before_index, const ff_mir_file_t *after,
                          uint32_t after_index) {
    g_autoptr(GHashTable) node_contents = ff_text_map_new();
    g_autoptr(GHashTable) symbols = ff_text_map_new();
    g_autoptr(GHashTable) combinations = ff_text_map_new();
    g_auto(side_t) old = side_of(before, before_index, node_contents);
    g_auto(side_t) new = side_of(after, after_index, node_contents);
    ff_mir_pair_t pair = {.before = old.function, .after = new.function};
    renumber_symbols(&old, symbols);
    renumber_symbols(&new, symbols);
    pair.before->symbol_count = pair.after->symbol_count = g_hash_table_size(symbols);
    renumber_vregs(&old, &new);
    number_unrecorded_flags(&old, combinations);
    number_unrecorded_flags(&new, combinations);
    compare_details(&old, &new, &pair);
    pair.after->properties.stage = pair.before->properties.stage;
    return pair;
}

void ff_mir_pair_clear(ff_mir_pair_t *pair) {
    g_clear_pointer(&pair->before, ff_function_destroy);
    g_clear_pointer(&pair->after, ff_function_destroy);
}

/* Stage `copies`: runs the two sides of each block in step, and claims that anchors read equal values. */
#include "worker/frame/check/contents.h"
#include "worker/frame/check/operands.h"

typedef struct {
    const ff_function_t *function;
    uint32_t first_register; /* in the numbering of both sides */
    uint32_t at;             /* the next instruction */
    uint32_t end;
    uint32_t vector_moves; /* since the last anchor */
} runner_t;

typedef struct {
    ff_checker_t *checker;
    ff_contents_t *contents;
    GHashTable *constants;
    ff_claim_t *claims;
    uint32_t unit_shift; /* a unit is a dword, or a half if some operand is that narrow */
    runner_t before;
    runner_t after;
    uint32_t block;
    uint32_t gap;      /* numbers the runs of transparent instructions between anchors */
    bool has_branched; /* what follows a branch does not run on every edge, so it is all anchors */
} walk_t;

typedef uint32_t row_t[FF_MAX_REGISTER_HALVES];

static ff_units_t units_of(const walk_t *walk, const runner_t *side, const ff_operand_t *operand) {
    ff_part_t part = ff_check_part(walk->checker, side->function, operand);
    return (ff_units_t){side->first_register + part.vreg, part.first >> walk->unit_shift,
                        part.class.halves >> walk->unit_shift, part.total >> walk->unit_shift};
}

static bool has_unknown_index(const walk_t *walk, const runner_t *side, const ff_operand_t *operand) {
    return operand->subreg && ff_check_part(walk->checker, side->function, operand).has_unknown_index;
}

static const ff_instruction_t *current(const runner_t *side) {
    return &side->function->instructions[side->at];
}

static const ff_operand_t *operand_at(const runner_t *side, uint32_t position) {
    return ff_operand_at(side->function, current(side), position);
}

static uint32_t read_operand(walk_t *walk, const runner_t *side, const ff_operand_t *operand, row_t values) {
    ff_units_t units = units_of(walk, side, operand);
    if (operand->flags & FF_OPERAND_UNDEF)
        memset(values, FF_UNDEFINED, units.count * sizeof *values);
    else
        ff_contents_read(walk->contents, walk->block, units, values);
    return units.count;
}

static void write_operand(walk_t *walk, const runner_t *side, const ff_operand_t *operand,
                          const uint32_t *values) {
    bool is_dead = (operand->flags & FF_OPERAND_DEAD) && !has_unknown_index(walk, side, operand);
    ff_contents_write(walk->contents, walk->block, units_of(walk, side, operand), is_dead ? NULL : values);
}

static bool redefines(const runner_t *side, const ff_operand_t *use) {
    FF_EACH_IN (operand, side->function->operands, current(side)->operands)
        if (operand->kind == FF_OPERAND_VREG && operand->value == use->value &&
            (operand->flags & FF_OPERAND_DEF))
            return true;
    return false;
}

/* Applies `killed` uses and `undef` definitions, between an instruction's reads and its writes. Both end
 * the whole register, but a kill spares the other parts of a register that the instruction also writes. */
static void end_lives(walk_t *walk, const runner_t *side) {
    if (!(current(side)->flags & FF_INSTRUCTION_BUNDLED) && ff_check_bundle_goes_on(side->function, side->at))
        return; /* a bundle's header only sums up its instructions */
    FF_EACH_IN (operand, side->function->operands, current(side)->operands) {
        bool is_def = operand->flags & FF_OPERAND_DEF;
        if (operand->kind != FF_OPERAND_VREG ||
            !(operand->flags & (is_def ? FF_OPERAND_UNDEF : FF_OPERAND_KILLED)))
            continue;
        ff_units_t units = units_of(walk, side, operand);
        if (units.count != units.total && (is_def || !redefines(side, operand)))
            units = (ff_units_t){units.reg, 0, units.total, units.total};
        ff_contents_write(walk->contents, walk->block, units, NULL);
    }
}

/* The units that a constant move writes. Equal constants are one value. */
static void read_constant(walk_t *walk, const runner_t *side, row_t values) {
    enum {
        BITS,
        LONG_LITERAL,
        ADDRESS
    };
    ff_meaning_t move = ff_meaning_of(walk->checker, current(side));
    const ff_operand_t *source = operand_at(side, 1);
    uint32_t width = 16 << walk->unit_shift;
    /* Such a move may not be encodable, so it cannot stand in for another opcode's. */
    bool is_long = move.has_short_literal && (source->value < INT32_MIN || source->value > UINT32_MAX);
    for (uint32_t unit = 0; unit < move.bytes * 8 / width; unit++) {
        uint32_t bits = (uint32_t)((uint64_t)source->value >> unit * width) & UINT32_MAX >> (32 - width);
        gpointer key = ff_check_key(source->kind == FF_OPERAND_OBJECT
                                        ? ff_check_join(ADDRESS + move.bytes + unit, (uint32_t)source->value)
                                        : ff_check_join(is_long ? LONG_LITERAL : BITS, bits));
        values[unit] = GPOINTER_TO_UINT(g_hash_table_lookup(walk->constants, key));
        if (values[unit])
            continue;
        values[unit] = ff_contents_add(walk->contents, (ff_value_t){FF_VALUE_CONSTANT, .block = FF_NONE});
        g_hash_table_insert(walk->constants, key, ff_check_key(values[unit]));
    }
}

static void run_transparent(walk_t *walk, runner_t *side, ff_form_t form) {
    row_t values;
    if (form == FF_FORM_CONSTANT) {
        read_constant(walk, side, values);
    } else if (form != FF_FORM_UNDEFINED) {
        uint32_t count = read_operand(walk, side, operand_at(side, 1), values);
        for (uint32_t i = 0; form == FF_FORM_BROADCAST && i < count; i++)
            values[i] = ff_contents_add(walk->contents, (ff_value_t){FF_VALUE_BROADCAST, .block = walk->block,
                                                                     .source = values[i], .gap = walk->gap});
    }
    end_lives(walk, side);
    const ff_operand_t *target = operand_at(side, 0);
    write_operand(walk, side, target, form == FF_FORM_UNDEFINED ? NULL : values);
    side->vector_moves += form != FF_FORM_UNDEFINED &&
                          ff_check_part(walk->checker, side->function, target).class.files != FF_IN_SGPRS;
}

/* Returns the anchor, or FF_NONE at the end of the block. */
static uint32_t run_to_anchor(walk_t *walk, runner_t *side) {
    for (side->vector_moves = 0; side->at < side->end; side->at++) {
        ff_effect_t effect = ff_meaning_of(walk->checker, current(side)).effect;
        if (effect == FF_DOES_DEBUG)
            continue;
        if (effect == FF_DOES_OTHER || walk->has_branched)
            return side->at;
        ff_form_t form = ff_check_form(walk->checker, side->function, side->at);
        if (form == FF_FORM_OTHER || operand_at(side, 0)->kind != FF_OPERAND_VREG)
            return side->at;
        run_transparent(walk, side, form);
    }
    return FF_NONE;
}

static void claim_equal(walk_t *walk, const row_t old, const row_t new, uint32_t count) {
    if (walk->checker->graph.rank[walk->block] == FF_NONE)
        return;
    for (uint32_t i = 0; i < count; i++)
        if (old[i] != new[i] && old[i] != FF_UNDEFINED)
            arrput(walk->claims, ((ff_claim_t){old[i], new[i], {walk->before.at, walk->after.at}}));
}

/* A copy to a physical register may become the move of a constant, or an IMPLICIT_DEF. */
static bool run_replaced_copy(walk_t *walk) {
    const ff_checker_t *checker = walk->checker;
    if (current(&walk->before)->opcode == current(&walk->after)->opcode || walk->has_branched)
        return false;
    ff_form_t form = ff_check_form(checker, walk->after.function, walk->after.at);
    ff_form_t was = ff_check_form(checker, walk->before.function, walk->before.at);
    if ((form != FF_FORM_CONSTANT && form != FF_FORM_UNDEFINED) ||
        (was != FF_FORM_COPY && (was != FF_FORM_CAST || form != FF_FORM_UNDEFINED)) ||
        !ff_check_operand_is_kept(checker, operand_at(&walk->before, 0), operand_at(&walk->after, 0)))
        return false;
    row_t old;
    row_t new = {FF_UNDEFINED};
    if (form == FF_FORM_CONSTANT)
        read_constant(walk, &walk->after, new);
    claim_equal(walk, old, new, read_operand(walk, &walk->before, operand_at(&walk->before, 1), old));
    end_lives(walk, &walk->before);
    return true;
}

/* A write through an unknown index makes a new value of the whole register, from the old one. */
static void run_anchor(walk_t *walk) {
    uint32_t count = current(&walk->before)->operands.count;
    row_t old;
    row_t new;
    for (uint32_t i = 0; i < count; i++) {
        const ff_operand_t *operand = operand_at(&walk->before, i);
        walk->has_branched |= operand->kind == FF_OPERAND_BLOCK;
        if (operand->kind != FF_OPERAND_VREG ||
            ((operand->flags & FF_OPERAND_DEF) && !has_unknown_index(walk, &walk->before, operand)))
            continue;
        read_operand(walk, &walk->before, operand, old);
        claim_equal(walk, old, new, read_operand(walk, &walk->after, operand_at(&walk->after, i), new));
    }
    end_lives(walk, &walk->before);
    end_lives(walk, &walk->after);
    for (uint32_t i = 0; i < count; i++) {
        const ff_operand_t *operand = operand_at(&walk->before, i);
        if (operand->kind != FF_OPERAND_VREG || !(operand->flags & FF_OPERAND_DEF))
            continue;
        for (uint32_t unit = units_of(walk, &walk->before, operand).count; unit-- > 0;)
            new[unit] = ff_contents_add(walk->contents, (ff_value_t){FF_VALUE_RESULT, .block = walk->block});
        write_operand(walk, &walk->before, operand, new);
        write_operand(walk, &walk->after, operand_at(&walk->after, i), new);
    }
}

static bool run_pair(walk_t *walk, ff_pair_t pair) {
    if (pair.before != FF_NONE && pair.after != FF_NONE && run_replaced_copy(walk))
        return true;
    if (!ff_check_anchors_alike(walk->checker, pair))
        return false;
    run_anchor(walk);
    return true;
}

static void enter_block(runner_t *side, uint32_t block) {
    side->at = side->function->blocks[block].instructions.first;
    side->end = ff_range_end(side->function->blocks[block].instructions);
}

static bool run_block(walk_t *walk) {
    enter_block(&walk->before, walk->block);
    enter_block(&walk->after, walk->block);
    for (walk->has_branched = false;; walk->before.at++, walk->after.at++) {
        walk->gap++;
        ff_pair_t pair = {run_to_anchor(walk, &walk->before), run_to_anchor(walk, &walk->after)};
        bool has_ended = pair.before == FF_NONE && pair.after == FF_NONE;
        if (!has_ended && !run_pair(walk, pair))
            return false;
        /* In a new place a move may find other lanes active, which the CFG does not show. */
        if (walk->after.vector_moves > walk->before.vector_moves)
            return ff_check_cannot_tell(walk->checker, FF_BOTH(pair),
                                        "a vector copy or move was added to bb.%u",
                                        walk->before.function->blocks[walk->block].number);
        if (has_ended)
            return true;
    }
}

static bool names_halves(const ff_checker_t *checker, const ff_function_t *function) {
    FF_EACH (vreg, function->vregs)
        if (checker->classes[vreg->class_name].halves % 2)
            return true;
    FF_EACH (operand, function->operands)
        if ((ff_subreg_first(operand->subreg) | ff_subreg_halves(operand->subreg)) % 2)
            return true;
    return false;
}

static bool keeps_frame(const ff_function_t *before, const ff_function_t *after) {
    bool same = FF_COUNT(before->objects) == FF_COUNT(after->objects) &&
                before->properties.flags == after->properties.flags &&
                before->properties.exec_copy == after->properties.exec_copy;
    for (uint32_t i = 0; same && i < FF_COUNT(before->objects); i++) {
        const ff_object_t *a = &before->objects[i];
        const ff_object_t *b = &after->objects[i];
        same = a->type == b->type && a->stack_id == b->stack_id && a->flags == b->flags &&
               a->alignment == b->alignment && a->size == b->size && a->offset == b->offset;
    }
    return same;
}

bool ff_check_copies(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    if (!keeps_frame(before, after))
        return ff_check_cannot_tell(checker, FF_NOWHERE, FF_NOWHERE, "the functions differ in their frames");
    g_auto(ff_contents_t) contents = ff_contents_new(checker);
    g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
    walk_t walk = {
        .checker = checker,
        .contents = &contents,
        .constants = constants,
        .unit_shift = !names_halves(checker, before) && !names_halves(checker, after),
        .before = {.function = before},
        .after = {.function = after, .first_register = FF_COUNT(before->vregs)},
    };
    bool holds = true;
    for (; holds && walk.block < FF_COUNT(before->blocks); walk.block++)
        holds = run_block(&walk);
    holds = holds && ff_check_claims(checker, &contents, walk.claims);
    arrfree(walk.claims);
    return holds;
}

/* Virtual registers as PHI elimination and two-address lowering leave them. A *variable* is in scope for a
 * body of statements, which read and rewrite any part of it. */
#include "tests/oracle/generator/statements.h"

enum {
    MAX_NESTING = 3, /* of temporaries that feed temporaries */
    MAX_CARRIED = 3,
};

static void assign(gen_t *gen, part_t to);

static const char *narrow_scalar_class(gen_t *gen, uint32_t halves) {
    static const char *const singles[] = {"sreg_32",     "sreg_32",       "sgpr_32",
                                          "sreg_32_xm0", "sreg_32_xexec", "sreg_32_xm0_xexec"};
    static const char *const pairs[] = {"sreg_64", "sreg_64", "sgpr_64", "sreg_64_xexec"};
    return halves == 2 ? FF_PICK(&gen->random, singles) : FF_PICK(&gen->random, pairs);
}

static part_t new_register(gen_t *gen, bool is_scalar, uint32_t halves) {
    static const char *const singles[] = {"vgpr", "agpr", "av"};
    static const char *const tuples[] = {"vreg", "areg", "av"};
    uint32_t bank = gen->has_agprs && chance(gen, 10) ? 1 + below(gen, 2) : 0;
    const char *stem = halves <= 2 ? singles[bank] : tuples[bank];
    bool is_aligned = !is_scalar && halves > 2 && gen->aligns_tuples;
    char name[32];
    g_snprintf(name, sizeof name, "%s_%u%s", is_scalar ? "sgpr" : stem, 16 * halves,
               is_aligned ? "_align2" : "");
    ff_operand_t reg =
        new_vreg(&gen->code, is_scalar && halves <= 4 ? narrow_scalar_class(gen, halves) : name);
    return (part_t){reg, halves, is_scalar};
}

static uint32_t choose_width(gen_t *gen, bool is_scalar) {
    static const uint32_t widths[] = {2, 2, 2, 2, 2, 2, 4, 4, 4, 4, 6, 8, 8, 8, 16, 32};
    return !is_scalar && gen->has_halves && chance(gen, 15) ? 1 : FF_PICK(&gen->random, widths);
}

static part_t any_new_register(gen_t *gen) {
    bool is_scalar = chance(gen, 35);
    return new_register(gen, is_scalar, choose_width(gen, is_scalar));
}

/* In halves. Only SGPR tuples have no subregister at an unaligned place. */
static uint32_t alignment_of(bool is_scalar, uint32_t halves) {
    if (!is_scalar || halves <= 2)
        return halves == 1 ? 1 : 2;
    return halves == 4 ? 4 : 8;
}

static part_t part_at(part_t whole, uint32_t offset, uint32_t halves) {
    if (halves < whole.halves)
        whole.reg.subreg = FF_SUBREG(ff_subreg_first(whole.reg.subreg) + offset, halves);
    whole.halves = halves;
    return whole;
}

static part_t part_of_width(gen_t *gen, part_t whole, uint32_t halves) {
    uint32_t alignment = alignment_of(whole.is_scalar, halves);
    return part_at(whole, below(gen, (whole.halves - halves) / alignment + 1) * alignment, halves);
}

static part_t any_part(gen_t *gen, part_t whole) {
    uint32_t halves = choose_width(gen, whole.is_scalar);
    return part_of_width(gen, whole, MIN(halves, whole.halves));
}

/* Something to read: a part of a variable, or of a temporary that is filled here. */
static ff_operand_t source(gen_t *gen, bool is_scalar, uint32_t halves) {
    for (uint32_t tries = FF_COUNT(gen->variables) ? below(gen, 5) : 0; tries > 0; tries--) {
        part_t variable = FF_PICK_FROM(&gen->random, gen->variables);
        if (variable.is_scalar == is_scalar && variable.halves >= halves)
            return part_of_width(gen, variable, halves).reg;
    }
    uint32_t width = chance(gen, 25) ? choose_width(gen, is_scalar) : halves;
    part_t temporary = new_register(gen, is_scalar, MAX(width, halves));
    gen->nesting++;
    assign(gen, temporary);
    gen->nesting--;
    return part_of_width(gen, temporary, halves).reg;
}

/* Each way to assign gives false, having emitted nothing, if it does not suit the register. */

static bool by_copy(gen_t *gen, part_t to) {
    ff_operand_t from = source(gen, to.is_scalar, to.halves);
    EMIT(&gen->code, "COPY", def(to.reg), from);
    return true;
}

static bool by_copy_with_exec(gen_t *gen, part_t to) {
    by_copy(gen, to);
    add_operand(&gen->code, implicit(FF_EXEC));
    return true;
}

static bool by_copy_between_banks(gen_t *gen, part_t to) {
    if (to.halves == 1 || (to.is_scalar && to.halves > 2))
        return false;
    ff_operand_t from = source(gen, !to.is_scalar, to.halves);
    if (to.is_scalar)
        EMIT(&gen->code, "V_READFIRSTLANE_B32", def(to.reg), from, implicit(FF_EXEC));
    else
        EMIT(&gen->code, "COPY", def(to.reg), from);
    return true;
}

static bool by_physical_register(gen_t *gen, part_t to) {
    if (to.halves == 1 || to.halves > 8)
        return false;
    ff_physreg_t reg = to.is_scalar ? ff_sgprs(36, to.halves / 2) : ff_vgprs(4, to.halves / 2);
    if (to.is_scalar && to.halves <= 4 && chance(gen, 40))
        reg = to.halves == 2 ? FF_M0 : FF_VCC;
    by_copy(gen, (part_t){phys(reg), to.halves, to.is_scalar});
    EMIT(&gen->code, "COPY", def(to.reg), phys(reg));
    return true;
}

static bool by_nothing(gen_t *gen, part_t to) {
    if (chance(gen, 70))
        EMIT(&gen->code, "IMPLICIT_DEF", def(to.reg));
    else
        EMIT(&gen->code, "COPY", def(to.reg),
             flagged(new_register(gen, to.is_scalar, to.halves).reg, FF_OPERAND_UNDEF));
    return true;
}

/* llc takes no move of a constant into a class that holds AGPRs, or into a pair that should be aligned and is
 * not. */
static bool by_constant(gen_t *gen, part_t to) {
    const ff_function_t *function = gen->code.function;
    if ((to.halves != 2 && to.halves != 4) ||
        function->names[function->vregs[to.reg.value].class_name][0] == 'a')
        return false;
    if (gen->aligns_tuples && ff_subreg_first(to.reg.subreg) % to.halves != 0)
        return false;
    uint32_t objects = FF_COUNT(function->objects);
    ff_operand_t value = imm((int64_t)below(gen, 4) - 1);
    const char *opcode = to.is_scalar ? "S_MOV_B32" : "V_MOV_B32_e32";
    if (to.halves == 4) {
        bool is_long = chance(gen, 40);
        const char *scalar_opcode = is_long ? "S_MOV_B64_IMM_PSEUDO" : "S_MOV_B64";
        opcode = to.is_scalar ? scalar_opcode : "V_MOV_B64_PSEUDO";
        value.value += is_long ? 0x123456789 : 0;
    } else if (objects > 0 && chance(gen, 20)) {
        value = frame_index(below(gen, objects));
    }
    EMIT(&gen->code, opcode, def(to.reg), value);
    if (!to.is_scalar)
        add_operand(&gen->code, implicit(FF_EXEC));
    return true;
}

/* As a REG_SEQUENCE is lowered, in either order, and now and then with a piece left out. */
static bool by_pieces(gen_t *gen, part_t to) {
    if (to.halves < (to.is_scalar || !gen->has_halves ? 4 : 2))
        return false;
    uint32_t width = to.halves == 6 ? 2 : to.halves / 2;
    if (width > 2 && chance(gen, 50))
        width /= 2;
    bool is_backward = chance(gen, 25);
    uint16_t flags = to.reg.subreg ? to.reg.flags : FF_OPERAND_UNDEF;
    for (uint32_t done = 0; done < to.halves; done += width) {
        part_t piece = part_at(to, is_backward ? to.halves - width - done : done, width);
        piece.reg.flags = done ? 0 : flags;
        if (done == 0 || chance(gen, 90))
            assign(gen, piece);
    }
    return true;
}

/* A vector load gives at most four dwords. */
static void load_part(gen_t *gen, part_t to) {
    uint32_t width = to.is_scalar ? to.halves : MIN(to.halves, 8);
    for (uint32_t done = 0; done < to.halves; done += width) {
        part_t piece = part_at(to, done, width);
        if (done > 0)
            piece.reg.flags = 0;
        else if (piece.reg.subreg && !to.reg.subreg)
            piece.reg.flags = FF_OPERAND_UNDEF;
        (to.is_scalar ? load_scalar : load_vector)(gen, piece.reg, width / 2);
    }
}

/* As in MIR, the tie shows only in that both operands are one register. */
static bool by_tied_operand(gen_t *gen, part_t to) {
    if (to.halves != 2)
        return false;
    ff_operand_t factor = source(gen, to.is_scalar, 2);
    by_copy(gen, to);
    to.reg.flags = 0;
    if (to.is_scalar)
        EMIT(&gen->code, "S_BITSET1_B32", def(to.reg), factor, to.reg);
    else
        EMIT(&gen->code, "V_MAC_F32_e32", def(to.reg), factor, factor, to.reg, implicit(FF_EXEC));
    return true;
}

/* An early-clobber result must not be a register that the instruction reads. */
static ff_operand_t private_source(gen_t *gen, bool is_scalar, uint32_t halves) {
    part_t copy = new_register(gen, is_scalar, halves);
    by_copy(gen, copy);
    return copy.reg;
}

static bool by_early_clobber(gen_t *gen, part_t to) {
    if (to.halves != 4)
        return false;
    ff_operand_t result = def(flagged(to.reg, FF_OPERAND_EARLY_CLOBBER));
    ff_operand_t wide = private_source(gen, to.is_scalar, 4);
    if (to.is_scalar) {
        EMIT(&gen->code, "S_LOAD_DWORDX2_IMM_ec", result, wide, imm(0), imm(0));
        return true;
    }
    ff_operand_t narrow = private_source(gen, false, 2);
    EMIT(&gen->code, "V_QSAD_PK_U16_U8_e64", result, wide, narrow, wide, imm(0), implicit(FF_EXEC));
    return true;
}

static bool by_two_definitions(gen_t *gen, part_t to) {
    if (to.is_scalar || to.halves != 2)
        return false;
    ff_operand_t addend = source(gen, false, 2);
    bool swaps = chance(gen, 50);
    part_t other = new_register(gen, !swaps, swaps ? 2 : gen->properties->wave_size / 16);
    if (swaps) {
        EMIT(&gen->code, "COPY", def(other.reg), addend);
        by_copy(gen, to);
        to.reg.flags = 0;
        EMIT(&gen->code, "V_SWAP_B32", def(to.reg), def(other.reg), other.reg, to.reg, implicit(FF_EXEC));
    } else {
        EMIT(&gen->code, "V_ADD_CO_U32_e64", def(to.reg), def(other.reg), addend, imm(1), imm(0),
             implicit(FF_EXEC));
    }
    if (chance(gen, 50))
        observe(gen, other.reg);
    return true;
}

static void assign(gen_t *gen, part_t to) {
    static const struct {
        bool (*emit)(gen_t *gen, part_t to);
        uint32_t weight;
    } ways[] = {
        {by_copy, 36},
        {by_copy_with_exec, 2},
        {by_copy_between_banks, 4},
        {by_physical_register, 3},
        {by_nothing, 4},
        {by_constant, 10},
        {by_pieces, 16},
        {by_tied_operand, 6},
        {by_early_clobber, 6},
        {by_two_definitions, 5},
    };
    uint32_t draw = below(gen, 100);
    size_t way = 0;
    while (way < G_N_ELEMENTS(ways) && draw >= ways[way].weight)
        draw -= ways[way++].weight;
    if (gen->nesting >= MAX_NESTING || way == G_N_ELEMENTS(ways) || !ways[way].emit(gen, to))
        load_part(gen, to);
}

static void open_scope(gen_t *gen, part_t variable) {
    arrput(gen->variables, variable);
    gen_body(gen);
    (void)arrpop(gen->variables);
    if (chance(gen, 80))
        observe(gen, chance(gen, 70) ? variable.reg : any_part(gen, variable).reg);
}

static part_t copy_of(gen_t *gen, part_t from) {
    part_t copy = new_register(gen, from.is_scalar, from.halves);
    EMIT(&gen->code, "COPY", def(copy.reg), from.reg);
    return copy;
}

void gen_variable(gen_t *gen) {
    part_t variable = any_new_register(gen);
    assign(gen, variable);
    open_scope(gen, variable);
}

/* Two registers that begin equal, such as the address vectors of two image samples. */
void gen_twin(gen_t *gen) {
    if (FF_COUNT(gen->variables) == 0)
        return;
    part_t variable = FF_PICK_FROM(&gen->random, gen->variables);
    part_t twin = copy_of(gen, chance(gen, 60) ? variable : any_part(gen, variable));
    if (chance(gen, 50))
        assign(gen, any_part(gen, twin));
    open_scope(gen, twin);
}

void gen_shared_constant(gen_t *gen) {
    bool is_scalar = chance(gen, 50);
    part_t constant = new_register(gen, is_scalar, chance(gen, 70) ? 2 : 4);
    if (!by_constant(gen, constant))
        return;
    for (uint32_t count = 1 + below(gen, 3); count > 0; count--)
        open_scope(gen, copy_of(gen, constant));
}

void gen_assignment(gen_t *gen) {
    if (FF_COUNT(gen->variables))
        assign(gen, any_part(gen, FF_PICK_FROM(&gen->random, gen->variables)));
}

void gen_use(gen_t *gen) {
    bool is_scalar = chance(gen, 35);
    observe(gen, source(gen, is_scalar, choose_width(gen, is_scalar)));
}

/* Of any register at all: a debug value may name one that is not live. */
void gen_register_debug_value(gen_t *gen) {
    ff_operand_t metadata = operand_of(FF_OPERAND_SYMBOL, FF_SYMBOL_METADATA);
    uint32_t count = FF_COUNT(gen->code.function->vregs);
    if (count == 0)
        return;
    ff_operand_t reg = operand_of(FF_OPERAND_VREG, count - 1 - below(gen, MIN(count, 8)));
    if (FF_COUNT(gen->variables) && chance(gen, 60))
        reg = any_part(gen, FF_PICK_FROM(&gen->random, gen->variables)).reg;
    EMIT(&gen->code, "DBG_VALUE", reg, phys(FF_NOREG), metadata, metadata);
}

static ff_operand_t phi_arm(gen_t *gen, uint32_t phi) {
    gen_body(gen);
    (chance(gen, 20) ? by_nothing : by_copy)(gen, gen->phis[phi]);
    return imm(0);
}

void gen_merged_value(gen_t *gen) {
    part_t incoming = any_new_register(gen);
    uint32_t phi = FF_COUNT(gen->phis);
    arrput(gen->phis, incoming);
    /* The CFG of a divergent branch has a path round both arms. */
    (chance(gen, 70) ? by_nothing : by_copy)(gen, incoming);
    branch_either_way(gen, phi_arm, (uint32_t[]){phi, phi});
    (void)arrpop(gen->phis);
    open_scope(gen, copy_of(gen, incoming));
}

/* Leaves the results of the PHIs in scope. One that is fed by another makes the swap problem. */
static ff_operand_t carrying_body(gen_t *gen, uint32_t count) {
    uint32_t first_phi = FF_COUNT(gen->phis) - count;
    uint32_t first_result = FF_COUNT(gen->variables);
    for (uint32_t i = 0; i < count; i++) {
        part_t result = copy_of(gen, gen->phis[first_phi + i]);
        arrput(gen->variables, result);
    }
    gen_body(gen);
    for (uint32_t i = 0; i < count; i++) {
        part_t incoming = gen->phis[first_phi + i];
        if (chance(gen, 50))
            EMIT(&gen->code, "COPY", def(incoming.reg), gen->variables[first_result + (i + 1) % count].reg);
        else
            by_copy(gen, incoming);
    }
    return imm(0);
}

/* A PHI's result that is read after the loop makes the lost-copy problem. */
void gen_carried_values(gen_t *gen) {
    uint32_t count = 1 + below(gen, MAX_CARRIED);
    bool is_scalar = chance(gen, 35);
    uint32_t halves = choose_width(gen, is_scalar);
    for (uint32_t i = 0; i < count; i++) {
        part_t incoming = new_register(gen, is_scalar, halves);
        (chance(gen, 10) ? by_nothing : by_copy)(gen, incoming);
        arrput(gen->phis, incoming);
    }
    loop_either_way(gen, carrying_body, count);
    for (uint32_t i = 0; i < count; i++) {
        part_t incoming = arrpop(gen->phis);
        part_t result = arrpop(gen->variables);
        if (chance(gen, 80))
            observe(gen, chance(gen, 50) ? result.reg : incoming.reg);
    }
}

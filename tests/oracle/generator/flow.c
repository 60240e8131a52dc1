/* Control flow. Divergence has llc's structurised form: pseudos in SSA, and exec arithmetic after it. */
#include "tests/oracle/generator/statements.h"

/* The lanes that wait, in a register or, between uses, in a spill slot. */
typedef struct {
    ff_operand_t reg;
    slot_t slot;
    bool is_spilled;
} waiting_t;

#define WAVE(gen, stem, suffix) ((gen)->properties->wave_size == 32 ? stem "_B32" suffix : stem "_B64" suffix)
#define SETS_SCC def(implicit(FF_SCC))
#define CHANGES_EXEC def(implicit(FF_EXEC)), SETS_SCC, implicit(FF_EXEC)

static uint32_t mask_dwords(const gen_t *gen) {
    return gen->properties->wave_size / 32;
}

static ff_operand_t exec(const gen_t *gen) {
    return phys(mask_dwords(gen) == 1 ? FF_EXEC_LO : FF_EXEC);
}

static ff_operand_t lane_condition(gen_t *gen) {
    ff_operand_t value = vector_temporary(gen, 1);
    ff_operand_t condition = scalar_temporary(gen, mask_dwords(gen));
    load_vector(gen, value, 1);
    EMIT(&gen->code, "V_CMP_GT_I32_e64", def(condition), value, imm(0), implicit(FF_EXEC));
    if (gen->properties->stage != FF_STAGE_COPIES || chance(gen, 50))
        return condition;
    ff_operand_t copy = new_vreg(&gen->code, mask_dwords(gen) == 1 ? "sreg_32_xm0_xexec" : "sreg_64_xexec");
    EMIT(&gen->code, "COPY", def(copy), condition);
    return copy;
}

static void branch_by_chance(gen_t *gen, uint32_t label) {
    ff_operand_t value = scalar_temporary(gen, 1);
    load_scalar(gen, value, 1);
    EMIT(&gen->code, "S_CMP_GT_I32", value, imm(0), SETS_SCC);
    EMIT(&gen->code, "S_CBRANCH_SCC1", target(label), implicit(FF_SCC));
}

/* Ends the block with a branch or a fall-through into a new one. */
static void continue_at(gen_t *gen, uint32_t label) {
    if (chance(gen, 50))
        EMIT(&gen->code, "S_BRANCH", target(label));
    place_label(&gen->code, label);
}

static waiting_t begin_divergence(gen_t *gen) {
    uint32_t level = gen->divergence++;
    if (has_virtual_sgprs(gen))
        return (waiting_t){.reg = scalar_temporary(gen, mask_dwords(gen))};
    waiting_t waiting = {.reg = phys(ff_sgprs(FIRST_MASK_SGPR + 2 * level, mask_dwords(gen)))};
    waiting.is_spilled = gen->properties->stage == FF_STAGE_SGPR_SPILLS && chance(gen, 50);
    if (waiting.is_spilled)
        waiting.slot = new_slot(gen, SLOT_SCALAR, mask_dwords(gen));
    else
        arrput(gen->code.live, (ff_physreg_t)waiting.reg.value);
    return waiting;
}

static void park(gen_t *gen, const waiting_t *waiting) {
    if (waiting->is_spilled)
        emit_spill(gen, waiting->slot, waiting->reg);
}

static void fetch(gen_t *gen, const waiting_t *waiting) {
    if (waiting->is_spilled)
        emit_spill(gen, waiting->slot, def(waiting->reg));
}

static void end_divergence(gen_t *gen, const waiting_t *waiting) {
    gen->divergence--;
    if (is_ssa(gen)) {
        EMIT(&gen->code, "SI_END_CF", waiting->reg, CHANGES_EXEC);
        return;
    }
    fetch(gen, waiting);
    EMIT(&gen->code, WAVE(gen, "S_OR", ""), def(exec(gen)), exec(gen), waiting->reg, SETS_SCC);
    if (!waiting->is_spilled && !has_virtual_sgprs(gen))
        (void)arrpop(gen->code.live);
}

static void emit_if(gen_t *gen, const waiting_t *waiting, uint32_t skip) {
    builder_t *code = &gen->code;
    ff_operand_t condition = lane_condition(gen);
    if (is_ssa(gen)) {
        EMIT(code, "SI_IF", def(waiting->reg), condition, target(skip), CHANGES_EXEC);
        return;
    }
    EMIT(code, "COPY", def(waiting->reg), exec(gen), def(implicit((ff_physreg_t)exec(gen).value)));
    EMIT(code, WAVE(gen, "S_AND", ""), def(condition), waiting->reg, condition, SETS_SCC);
    EMIT(code, WAVE(gen, "S_XOR", ""), def(waiting->reg), condition, waiting->reg, SETS_SCC);
    park(gen, waiting);
    EMIT(code, WAVE(gen, "S_MOV", "_term"), def(exec(gen)), condition);
    EMIT(code, "S_CBRANCH_EXECZ", target(skip), implicit(FF_EXEC));
}

static void emit_else(gen_t *gen, waiting_t *waiting, uint32_t skip) {
    builder_t *code = &gen->code;
    if (is_ssa(gen)) {
        ff_operand_t others = waiting->reg;
        waiting->reg = scalar_temporary(gen, mask_dwords(gen));
        EMIT(code, "SI_ELSE", def(waiting->reg), others, target(skip), CHANGES_EXEC);
        return;
    }
    fetch(gen, waiting);
    EMIT(code, WAVE(gen, "S_OR_SAVEEXEC", ""), def(waiting->reg), waiting->reg, CHANGES_EXEC);
    park(gen, waiting);
    EMIT(code, WAVE(gen, "S_XOR", "_term"), def(exec(gen)), exec(gen), waiting->reg, SETS_SCC);
    EMIT(code, "S_CBRANCH_EXECZ", target(skip), implicit(FF_EXEC));
}

static ff_operand_t merge(gen_t *gen, ff_operand_t a, uint32_t from_a, ff_operand_t b, uint32_t from_b) {
    if (b.kind != FF_OPERAND_VREG)
        return b;
    ff_operand_t merged = vector_temporary(gen, 1);
    EMIT(&gen->code, "PHI", def(merged), a, target(from_a), b, target(from_b));
    return merged;
}

/* Runs one arm, which the current block may skip, and joins at `join`. */
static ff_operand_t emit_arm(gen_t *gen, arm_t *arm, uint32_t argument, ff_operand_t skipped, uint32_t join) {
    uint32_t head = gen->code.label;
    continue_at(gen, new_label(&gen->code));
    ff_operand_t result = arm(gen, argument);
    uint32_t tail = gen->code.label;
    continue_at(gen, join);
    return merge(gen, skipped, head, result, tail);
}

static ff_operand_t branch_on_lanes(gen_t *gen, arm_t *arm, const uint32_t *arguments, bool has_else) {
    ff_operand_t result = imm(0);
    if (is_ssa(gen)) {
        result = vector_temporary(gen, 1);
        EMIT(&gen->code, "IMPLICIT_DEF", def(result));
    }
    waiting_t waiting = begin_divergence(gen);
    uint32_t join = new_label(&gen->code);
    emit_if(gen, &waiting, join);
    result = emit_arm(gen, arm, arguments[0], result, join);
    if (has_else) {
        join = new_label(&gen->code);
        emit_else(gen, &waiting, join);
        result = emit_arm(gen, arm, arguments[1], result, join);
    }
    end_divergence(gen, &waiting);
    return result;
}

/* Only a uniform branch has arms that exclude each other in the CFG too. */
ff_operand_t branch_either_way(gen_t *gen, arm_t *arm, const uint32_t arguments[2]) {
    if (gen->divergence < MAX_DIVERGENCE && chance(gen, 30))
        return branch_on_lanes(gen, arm, arguments, true);
    uint32_t other = new_label(&gen->code);
    uint32_t join = new_label(&gen->code);
    branch_by_chance(gen, other);
    continue_at(gen, new_label(&gen->code));
    ff_operand_t first = arm(gen, arguments[0]);
    uint32_t first_tail = gen->code.label;
    EMIT(&gen->code, "S_BRANCH", target(join));
    place_label(&gen->code, other);
    ff_operand_t second = arm(gen, arguments[1]);
    uint32_t second_tail = gen->code.label;
    continue_at(gen, join);
    return merge(gen, first, first_tail, second, second_tail);
}

static ff_operand_t plain_arm(gen_t *gen, G_GNUC_UNUSED uint32_t argument) {
    gen_body(gen);
    return imm(0);
}

void gen_divergent_branch(gen_t *gen) {
    if (gen->divergence < MAX_DIVERGENCE)
        branch_on_lanes(gen, plain_arm, (uint32_t[]){0, 0}, chance(gen, 50));
}

/* Lanes go off and on again with no edge to show it, as helper lanes do around Exact mode. */
void gen_narrower_exec(gen_t *gen) {
    if (gen->divergence == MAX_DIVERGENCE)
        return;
    waiting_t waiting = begin_divergence(gen);
    ff_operand_t condition = lane_condition(gen);
    EMIT(&gen->code, WAVE(gen, "S_AND_SAVEEXEC", ""), def(waiting.reg), condition, CHANGES_EXEC);
    gen_slot_access(gen);
    if (chance(gen, 25)) {
        end_divergence(gen, &waiting);
        return;
    }
    gen_body(gen);
    EMIT(&gen->code, chance(gen, 50) ? "COPY" : WAVE(gen, "S_MOV", ""), def(exec(gen)), waiting.reg);
    (void)arrpop(gen->code.live);
    gen->divergence--;
}

static void emit_ssa_loop(gen_t *gen, const waiting_t *waiting, arm_t *body, uint32_t argument) {
    builder_t *code = &gen->code;
    uint32_t header = new_label(code);
    ff_operand_t none = scalar_temporary(gen, mask_dwords(gen));
    ff_operand_t left = scalar_temporary(gen, mask_dwords(gen));
    uint32_t preheader = code->label;
    EMIT(code, WAVE(gen, "S_MOV", ""), def(none), imm(0));
    continue_at(gen, header);
    EMIT(code, "PHI", def(left), none, target(preheader), waiting->reg, target(header));
    uint32_t latch_operand = FF_COUNT(code->function->operands) - 1;
    body(gen, argument);
    code->function->operands[latch_operand] = target(code->label);
    ff_operand_t condition = lane_condition(gen);
    EMIT(code, "SI_IF_BREAK", def(waiting->reg), condition, left, SETS_SCC);
    EMIT(code, "SI_LOOP", waiting->reg, target(header), CHANGES_EXEC);
}

static void emit_lowered_loop(gen_t *gen, const waiting_t *waiting, arm_t *body, uint32_t argument) {
    builder_t *code = &gen->code;
    uint32_t header = new_label(code);
    EMIT(code, WAVE(gen, "S_MOV", ""), def(waiting->reg), imm(0));
    park(gen, waiting);
    continue_at(gen, header);
    body(gen, argument);
    ff_operand_t condition = lane_condition(gen);
    fetch(gen, waiting);
    EMIT(code, WAVE(gen, "S_OR", ""), def(waiting->reg), condition, waiting->reg, SETS_SCC);
    park(gen, waiting);
    EMIT(code, WAVE(gen, "S_ANDN2", "_term"), def(exec(gen)), exec(gen), waiting->reg, SETS_SCC);
    EMIT(code, "S_CBRANCH_EXECNZ", target(header), implicit(FF_EXEC));
}

static void loop_on_lanes(gen_t *gen, arm_t *body, uint32_t argument) {
    waiting_t waiting = begin_divergence(gen);
    (is_ssa(gen) ? emit_ssa_loop : emit_lowered_loop)(gen, &waiting, body, argument);
    continue_at(gen, new_label(&gen->code));
    end_divergence(gen, &waiting);
}

void gen_divergent_loop(gen_t *gen) {
    if (gen->divergence < MAX_DIVERGENCE)
        loop_on_lanes(gen, plain_arm, 0);
}

void gen_uniform_branch(gen_t *gen) {
    uint32_t other = new_label(&gen->code);
    uint32_t join = new_label(&gen->code);
    branch_by_chance(gen, other);
    continue_at(gen, new_label(&gen->code));
    gen_body(gen);
    if (gen->divergence == 0 && !gen->properties->save_block && chance(gen, 30))
        emit_return(gen);
    else
        EMIT(&gen->code, "S_BRANCH", target(join));
    place_label(&gen->code, other);
    gen_body(gen);
    continue_at(gen, join);
}

static void loop_uniformly(gen_t *gen, arm_t *body, uint32_t argument) {
    uint32_t header = new_label(&gen->code);
    continue_at(gen, header);
    body(gen, argument);
    branch_by_chance(gen, header);
    continue_at(gen, new_label(&gen->code));
}

void gen_uniform_loop(gen_t *gen) {
    loop_uniformly(gen, plain_arm, 0);
}

void loop_either_way(gen_t *gen, arm_t *body, uint32_t argument) {
    (gen->divergence < MAX_DIVERGENCE && chance(gen, 50) ? loop_on_lanes : loop_uniformly)(gen, body,
                                                                                           argument);
}

/* Blocks that jump to one another at random, which makes irreducible loops and unreachable blocks. Each has
 * one edge forward, so the exit can always be reached. */
void gen_tangle(gen_t *gen) {
    uint32_t count = 2 + below(gen, 4);
    uint32_t first = new_label(&gen->code);
    for (uint32_t i = 0; i < count; i++)
        new_label(&gen->code);
    for (uint32_t next = 0; next <= count; next++) {
        if (next > 0)
            gen_body(gen);
        if (chance(gen, 75))
            branch_by_chance(gen, first + below(gen, count));
        uint32_t forward = next < count && chance(gen, 25) ? next + 1 : next;
        EMIT(&gen->code, "S_BRANCH", target(first + forward));
        place_label(&gen->code, first + next);
    }
}

/* Subrange joining: the two sides of a copy become one register, and the copy goes.
 *
 * Needs virtual registers and no PHIs. Keeps, lane by lane, every defined value that an instruction reads. A
 * conflict refuses that one join. */
#include "worker/frame/passes/joining/round.h"

#include "worker/frame/analysis/blocks.h"
#include "worker/frame/analysis/rank.h"
#include "worker/frame/passes/passes.h"

enum {
    /* Removing a move shortens lives, which may allow more. Real functions are done after two or three. */
    MOST_ROUNDS = 4,
};

static void remove_move(ff_round_t *round, ff_move_t *move) {
    move->is_removed = true;
    round->groups[round->registers[move->to.reg].group].is_changed = true;
    ff_splice_remove(&round->splice, move->block, move->instruction);
}

/* Those whose result nobody reads, and copies of nothing but undefined values. */
static void remove_useless_moves(ff_round_t *round) {
    FF_EACH (move, round->moves) {
        uint32_t after = ff_point_of(move->block, move->instruction) + FF_POINT_AFTER;
        if (move->kind != FF_MOVE_COPY_OUT && !ff_count_live_lanes(round, move->to, after)) {
            remove_move(round, move);
            round->made_progress |= move->kind == FF_MOVE_COPY;
        }
    }
}

/* A copy that runs more often goes first, since an earlier join may stand in the way of a later one. */
static void join_copies(ff_round_t *round) {
    uint32_t count = FF_COUNT(round->moves);
    uint64_t *depths = FF_NEW(&round->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        depths[i] = round->job->cfg.loop_depth[round->moves[i].block];
    const uint32_t *deepest_first = ff_rank(&round->arena, depths, count);
    for (uint32_t i = 0; i < count; i++) {
        const ff_move_t *move = &round->moves[deepest_first[i]];
        if (move->kind == FF_MOVE_COPY && !move->is_removed)
            ff_try_join(round, move);
    }
    FF_EACH (move, round->moves) {
        if (!move->is_removed && ff_is_identity(round, move))
            remove_move(round, move);
    }
}

static void clear_round(ff_round_t *round) {
    FF_EACH (group, round->groups)
        ff_forget_group_lives(group);
    arrfree(round->registers);
    arrfree(round->groups);
    arrfree(round->mentions);
    arrfree(round->moves);
    arrfree(round->segments);
    arrfree(round->writes);
    arrfree(round->values);
    arrfree(round->read_values);
    arrfree(round->inflows);
    ff_arena_clear(&round->arena);
}

static bool run_round(ff_job_t *job, ff_register_facts_t *facts) {
    ff_round_t round = {.job = job};
    ff_find_moves(&round, facts);
    ff_find_ranges(&round);
    ff_trace_values(&round);
    remove_useless_moves(&round);
    join_copies(&round);
    ff_rename_groups(&round, facts);
    FF_EACH (move, round.moves)
        if (move->kind != FF_MOVE_CONSTANT && !move->is_removed)
            ff_rematerialize(&round, move);
    ff_splice_apply(&round.splice, job->function);
    ff_describe_new_names(job);
    clear_round(&round);
    return round.made_progress;
}

/* Between virtual registers, a copy that changes the width or leaves the vector registers is no mere move. */
static bool may_become_implicit_def(const ff_register_facts_t *facts, const ff_operand_t *to) {
    if (to->kind == FF_OPERAND_PHYSREG)
        return !ff_physregs_overlap((ff_physreg_t)to->value, FF_EXEC);
    uint32_t vector = FF_REGS_VGPR | FF_REGS_AGPR;
    return ff_width_of(facts, to) != 0 && ff_width_of(facts, to) == ff_width_of(facts, &to[1]) &&
           ((facts->classes[to->value].registers & vector) ||
            !(facts->classes[to[1].value].registers & vector));
}

/* Those that cross banks or leave for a physical register; rounds remove the others. */
static void replace_copies_of_undef(ff_job_t *job, const ff_register_facts_t *facts) {
    ff_function_t *function = job->function;
    for (uint32_t index = 0; index < FF_COUNT(function->instructions); index++) {
        ff_instruction_t *instruction = &function->instructions[index];
        if (!ff_is_plain_copy(job, instruction) || ff_is_in_bundle(function, index))
            continue;
        const ff_operand_t *to = ff_operand_at(function, instruction, 0);
        if (to[1].kind == FF_OPERAND_VREG && (to[1].flags & FF_OPERAND_UNDEF) &&
            may_become_implicit_def(facts, to)) {
            instruction->opcode = ff_function_intern(function, "IMPLICIT_DEF");
            instruction->operands.count = 1;
        }
    }
}

static const char *obstacle(const ff_job_t *job) {
    if (job->function->properties.flags & FF_FUNCTION_RETURNS_TWICE)
        return "it calls a function that returns twice";
    if (job->cfg.predecessors.of[0].count > 0)
        return "its first block has a predecessor";
    FF_EACH (instruction, job->function->instructions) {
        if (ff_kind_of(job, instruction) == FF_OP_ASM_GOTO)
            return "inline assembly may jump out of the middle of a block";
        if (ff_opcode_of(job, instruction)->is_phi)
            return "it has PHIs, so it is not at the stage `copies`";
    }
    return NULL;
}

void ff_join_subranges(ff_job_t *job) {
    if (job->result->figures.copies_before == 0)
        return;
    const char *reason = obstacle(job);
    if (reason) {
        ff_result_remark(job->result, FF_NONE, "no copy is joined: %s", reason);
        return;
    }
    ff_register_facts_t facts = ff_find_register_facts(job);
    for (uint32_t rounds = 0; rounds < MOST_ROUNDS && run_round(job, &facts);)
        rounds++;
    replace_copies_of_undef(job, &facts);
}

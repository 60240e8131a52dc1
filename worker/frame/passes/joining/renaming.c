/* llc recomputes liveness from the flags, and wants every read to have a definition on every path to it. So a
 * changed group loses its IMPLICIT_DEFs and kill flags, and gets new flags from what is live. */
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/joining/round.h"

static uint32_t lane_count(const ff_round_t *round, uint32_t group) {
    return round->groups[group].class.halves / round->lane_halves;
}

static bool any_lane_is_live(ff_round_t *round, uint32_t group, uint32_t point) {
    for (uint32_t lane = 0; lane < lane_count(round, group); lane++)
        if (ff_group_lane_is_live(round, group, lane, point))
            return true;
    return false;
}

/* Whether lanes of the container other than `written` keep a value across the instruction at `point`. */
static bool others_live_across(ff_round_t *round, uint32_t group, ff_range_t written, uint32_t point) {
    for (uint32_t lane = 0; lane < lane_count(round, group); lane++) {
        if ((lane < written.first || lane >= ff_range_end(written)) &&
            ff_group_lane_is_live(round, group, lane, point - 1) &&
            ff_group_lane_is_live(round, group, lane, point + FF_POINT_AFTER))
            return true;
    }
    return false;
}

static uint16_t definition_flags(ff_round_t *round, const ff_mention_t *mention, ff_lanes_t own,
                                 ff_range_t written) {
    uint32_t group = round->registers[own.reg].group;
    uint32_t point = ff_point_of(mention->block, mention->instruction);
    bool is_partial = written.count < lane_count(round, group);
    /* On an early-clobber definition, `undef` would end the lanes that the instruction has yet to read. */
    bool is_early = round->job->function->operands[mention->operand].flags & FF_OPERAND_EARLY_CLOBBER;
    bool keeps_others = is_early ? is_partial && any_lane_is_live(round, group, point - 1)
                                 : others_live_across(round, group, written, point);
    /* No IMPLICIT_DEF can follow a terminator, so its definition may have to stand in for one. */
    bool is_terminator =
        ff_opcode_of(round->job, &round->job->function->instructions[mention->instruction])->flow !=
        FF_FLOW_ON;
    bool is_dead = !keeps_others && !is_terminator &&
                   !ff_count_live_lanes(round, own, point + FF_POINT_AFTER) &&
                   !any_lane_is_live(round, group, point + FF_POINT_AFTER);
    return (is_partial && !keeps_others ? FF_OPERAND_UNDEF : 0) | (is_dead ? FF_OPERAND_DEAD : 0);
}

/* Where the register is not live, its place may hold another member's value. */
static bool debug_value_survives(const ff_round_t *round, const ff_operand_t *operand, uint32_t point) {
    if ((operand->subreg & FF_SUBREG_NAMED) || ff_subreg_first(operand->subreg) % round->lane_halves != 0 ||
        ff_subreg_halves(operand->subreg) % round->lane_halves != 0)
        return false;
    ff_lanes_t lanes = ff_lanes_of(round, operand);
    return ff_count_live_lanes(round, lanes, point) == lanes.count;
}

static void rename_mention(ff_round_t *round, const ff_mention_t *mention) {
    ff_function_t *function = round->job->function;
    const ff_instruction_t *instruction = &function->instructions[mention->instruction];
    ff_operand_t *operand = &function->operands[mention->operand];
    uint32_t point = ff_point_of(mention->block, mention->instruction);
    uint32_t move = round->move_of[mention->instruction];
    if (operand->kind != FF_OPERAND_VREG || (move != FF_NONE && round->moves[move].is_removed))
        return;
    if (ff_is_plain_implicit_def(round->job, instruction)) {
        ff_splice_remove(&round->splice, mention->block, mention->instruction);
        return;
    }
    if (ff_kind_of(round->job, instruction) == FF_OP_DEBUG && !debug_value_survives(round, operand, point)) {
        *operand = ff_physreg_operand(FF_NOREG, operand->flags & FF_OPERAND_DEBUG_USE);
        return;
    }
    ff_lanes_t own = ff_lanes_of(round, operand);
    uint32_t group = round->registers[own.reg].group;
    ff_range_t lanes = {ff_offset_in_container(round, own.reg) + own.first, own.count};
    operand->flags &= (uint16_t) ~(FF_OPERAND_KILLED | FF_OPERAND_DEAD | FF_OPERAND_UNDEF);
    if (operand->flags & FF_OPERAND_DEF)
        operand->flags |= definition_flags(round, mention, own, lanes);
    else if (!ff_count_live_lanes(round, own, point - 1))
        operand->flags |= FF_OPERAND_UNDEF;
    operand->value = round->registers[round->groups[group].container].vreg;
    operand->subreg = lanes.count == lane_count(round, group)
                          ? 0
                          : FF_SUBREG(lanes.first * round->lane_halves, lanes.count * round->lane_halves);
}

static int by_group_and_block(const void *left, const void *right) {
    const ff_keyed_t *a = left;
    const ff_keyed_t *b = right;
    return a->key != b->key ? FF_COMPARE(a->key, b->key) : FF_COMPARE(a->value, b->value);
}

static void define_at_end(ff_round_t *round, uint32_t group, uint32_t block) {
    ff_function_t *function = round->job->function;
    uint32_t position = ff_first_terminator(round->job, block);
    uint32_t end = ff_range_end(function->blocks[block].instructions);
    for (uint32_t index = position; index <= end; index++)
        if (any_lane_is_live(round, group, ff_point_of(block, index) - 1))
            return;
    ff_operand_t whole =
        ff_vreg_operand(round->registers[round->groups[group].container].vreg, FF_OPERAND_DEF);
    ff_splice_insert(
        &round->splice, block, position,
        ff_new_instruction(function, ff_function_intern(function, "IMPLICIT_DEF"), FF_NONE, &whole, 1));
}

/* On the edges along which nothing arrives where other edges bring a value. */
static void define_undefined_inflows(ff_round_t *round) {
    ff_keyed_t *places = NULL;
    FF_EACH (inflow, round->inflows) {
        uint32_t group = round->registers[inflow->reg].group;
        if (round->groups[group].is_changed && round->values[inflow->incoming].original == FF_UNDEFINED &&
            round->values[inflow->merged].original != FF_UNDEFINED)
            arrput(places, ((ff_keyed_t){group, inflow->predecessor}));
    }
    FF_SORT(places, by_group_and_block);
    FF_EACH (place, places)
        if (place == places || by_group_and_block(place - 1, place) != 0)
            define_at_end(round, place->key, place->value);
    arrfree(places);
}

static void update_container(ff_round_t *round, ff_register_facts_t *facts, const ff_register_t *member) {
    ff_function_t *function = round->job->function;
    const ff_group_t *group = &round->groups[member->group];
    uint32_t container = round->registers[group->container].vreg;
    if (group->class.family != facts->classes[container].family) {
        char name[FF_CLASS_NAME_SIZE];
        ff_class_format(group->class, name);
        function->vregs[container].class_name = ff_function_intern(function, name);
        facts->classes[container] = group->class;
    }
    if (function->vregs[container].preferred == FF_NOREG && member->class.halves == group->class.halves)
        function->vregs[container].preferred = function->vregs[member->vreg].preferred;
}

void ff_rename_groups(ff_round_t *round, ff_register_facts_t *facts) {
    FF_EACH (reg, round->registers) {
        if (!round->groups[reg->group].is_changed)
            continue;
        FF_EACH_IN (mention, round->mentions, reg->mentions)
            rename_mention(round, mention);
        update_container(round, facts, reg);
    }
    define_undefined_inflows(round);
}

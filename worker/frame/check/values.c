/* Runs each step symbolically on both sides, and proves that the registers it writes come out equal. */
#include "worker/frame/check/equations.h"
#include "worker/frame/check/exec.h"

enum {
    MAX_LANES = 64,
    DEFINITION_LANE = MAX_LANES, /* not a real lane: it holds FF_TERM_DEFINED after the IMPLICIT_DEF */
};

typedef struct {
    ff_equation_t equation;
    ff_place_t place;
    ff_term_t if_read; /* a register that only one side writes, which is harmless if it is dead; or FF_NONE */
} obligation_t;

typedef struct {
    ff_checker_t *checker;
    ff_timeline_t *timeline;
    obligation_t *obligations;
    /* Of the step at hand: */
    uint32_t block;
    uint32_t time;
    ff_term_t *written[2];
} values_t;

static bool is_by_halves(const values_t *values, ff_slot_move_t move) {
    return values->timeline->has_halves && !move.meaning.is_scalar;
}

/* A part is a dword or a half. */
static uint32_t part_count(const values_t *values, ff_slot_move_t move) {
    return move.meaning.bytes / (is_by_halves(values, move) ? 2 : 4);
}

static ff_term_t slot_part(values_t *values, bool is_after, ff_slot_move_t move, uint32_t part) {
    return ff_timeline_location(values->timeline, move.object * 4 + is_after,
                                (uint32_t)(move.offset / 2) + (is_by_halves(values, move) ? part : 2 * part));
}

static ff_term_t lane_of(values_t *values, const ff_operand_t *vgpr, uint32_t lane) {
    return ff_timeline_location(values->timeline, (uint32_t)ff_check_vgpr_number(vgpr) * 4 + 2, lane);
}

static ff_event_t *write_in_step(values_t *values, bool is_after, ff_term_t location) {
    ff_event_t *moved = ff_timeline_history(values->timeline, location)->moved[is_after];
    return FF_COUNT(moved) && arrlast(moved).time == values->time ? &arrlast(moved) : NULL;
}

/* What the term holds now, in terms of the start of the step. */
static ff_term_t value_of(values_t *values, bool is_after, ff_term_t term) {
    const ff_event_t *write = ff_term_is_constant(term) ? NULL : write_in_step(values, is_after, term);
    return write ? write->source : term;
}

static void assign(values_t *values, ff_place_t move, ff_term_t location, ff_term_t source) {
    ff_event_t event = {values->time, value_of(values, move.is_after, source), move.instruction};
    ff_event_t *earlier = write_in_step(values, move.is_after, location);
    if (earlier) {
        *earlier = event;
        return;
    }
    ff_history_t *history = ff_timeline_history(values->timeline, location);
    arrput(history->moved[move.is_after], event);
    arrput(values->written[move.is_after], location);
}

static void require(values_t *values, ff_term_t before, ff_term_t after, ff_place_t place,
                    ff_term_t if_read) {
    arrput(values->obligations,
           ((obligation_t){{before, after, values->block, values->time}, place, if_read}));
}

/* Virtual registers are not followed: a save of one stands for whatever both sides have there. */
static bool is_followed(ff_slot_move_t move) {
    ff_physreg_t reg = (ff_physreg_t)move.data->value;
    return move.data->kind == FF_OPERAND_PHYSREG && ff_physreg_halves(reg) * 2 == move.meaning.bytes &&
           ff_check_is_vector(reg) != move.meaning.is_scalar;
}

static ff_term_t register_part(const values_t *values, ff_slot_move_t move, uint32_t part) {
    ff_physreg_t reg = (ff_physreg_t)move.data->value;
    return is_by_halves(values, move) ? ff_term_of_half(reg, part) : ff_term_of_register(reg) + part;
}

/* `lanes` are those that the move reaches. A restore leaves nothing in the slot if it `discards`. */
static void run_slot_move(values_t *values, ff_place_t place, ff_slot_move_t move, uint8_t lanes,
                          bool discards, ff_term_t unfollowed) {
    for (uint32_t part = 0; part < part_count(values, move); part++) {
        ff_term_t slot = slot_part(values, place.is_after, move, part);
        ff_term_t reg = is_followed(move) ? register_part(values, move, part) : unfollowed + part;
        ff_timeline_history(values->timeline, slot)->is_per_lane |= lanes & FF_LANES_ACTIVE;
        if (move.meaning.effect == FF_DOES_SAVE)
            assign(values, place, slot, move.data->flags & FF_OPERAND_UNDEF ? FF_TERM_UNDEFINED : reg);
        else if (is_followed(move))
            assign(values, place, reg, slot);
        if (discards)
            assign(values, place, slot, FF_TERM_DISCARDED);
    }
}

/* Of an instruction of `after`. llc drops the mark of an SGPR's restore. */
static bool is_last_use(const ff_checker_t *checker, uint32_t index) {
    const ff_function_t *function = checker->after.function;
    ff_meaning_t meaning = ff_meaning_of(checker, &function->instructions[index]);
    bool is_marked = false;
    FF_EACH_IN (access, function->accesses, function->instructions[index].accesses)
        is_marked |= access->flags & FF_ACCESS_LAST_USE;
    return is_marked && meaning.effect == FF_DOES_RESTORE && !meaning.is_scalar;
}

static void run_pair(values_t *values, const ff_step_t *step) {
    const ff_checker_t *checker = values->checker;
    ff_slot_move_t old = ff_check_slot_move(checker, &checker->before, step->before.first);
    ff_slot_move_t new = ff_check_slot_move(checker, &checker->after, step->after.first);
    ff_term_t saved = FF_TERM_SAVED_BY + step->before.first * FF_MAX_REGISTER_HALVES;
    uint8_t lanes = checker->lanes[step->before.first];
    /* No mark is new. One that was cleared may have been false, so the value that it covered must survive. */
    bool discards = is_last_use(checker, step->after.first);
    run_slot_move(values, FF_BEFORE(step->before.first), old, lanes, discards, saved);
    run_slot_move(values, FF_AFTER(step->after.first), new, lanes, discards, saved);
    if (old.meaning.effect == FF_DOES_RESTORE && !is_followed(old))
        for (uint32_t part = 0; part < part_count(values, old); part++)
            require(values, slot_part(values, false, old, part), slot_part(values, true, new, part),
                    FF_AFTER(step->after.first), FF_NONE);
}

static void destroy_lanes(values_t *values, ff_place_t place, const ff_operand_t *vgpr) {
    for (uint32_t lane = 0; lane < MAX_LANES; lane++)
        assign(values, place, lane_of(values, vgpr, lane), FF_TERM_LOST);
    assign(values, place, lane_of(values, vgpr, DEFINITION_LANE), FF_TERM_DEFINED);
}

/* An implicit definition of a tuple tells LLVM that its old value is gone, unless it is also read. */
static void run_implicit_definitions(values_t *values, ff_place_t place) {
    const ff_checker_t *checker = values->checker;
    const ff_function_t *function = place.is_after ? checker->after.function : checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[place.instruction];
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (!(operand->flags & FF_OPERAND_IMPLICIT) || !(operand->flags & FF_OPERAND_DEF) ||
            !ff_check_is_scalar_register(operand))
            continue;
        bool is_kept = false;
        FF_EACH_IN (use, function->operands, instruction->operands)
            is_kept |= use->kind == operand->kind && use->value == operand->value &&
                       !(use->flags & (FF_OPERAND_DEF | FF_OPERAND_UNDEF));
        ff_physreg_t tuple = (ff_physreg_t)operand->value;
        for (uint32_t dword = 0; !is_kept && dword < (ff_physreg_halves(tuple) + 1) / 2; dword++)
            assign(values, place, ff_term_of_register(tuple) + dword,
                   place.is_after ? FF_TERM_LOST : FF_TERM_UNDEFINED);
    }
}

/* Whether a new kill ends the life of an argument, which `before` does not end in this step. */
static bool kills_argument(const ff_checker_t *checker, const ff_step_t *step, const ff_operand_t *sgpr) {
    const ff_function_t *before = checker->before.function;
    ff_physreg_t reg = (ff_physreg_t)sgpr->value;
    if (step->block != 0 || !(sgpr->flags & FF_OPERAND_KILLED))
        return false;
    bool is_argument = false;
    FF_EACH_IN (live_in, before->live_ins, before->blocks[0].live_ins)
        is_argument |= ff_physregs_overlap(live_in->reg, reg);
    for (uint32_t i = step->before.first; is_argument && i < ff_range_end(step->before); i++) {
        if (checker->before.roles[i] != FF_ROLE_SLOT_MOVE)
            continue;
        const ff_operand_t *data = ff_check_slot_move(checker, &checker->before, i).data;
        is_argument =
            !(data->flags & FF_OPERAND_KILLED) || !ff_physregs_overlap((ff_physreg_t)data->value, reg);
    }
    return is_argument;
}

static void run_lane_move(values_t *values, const ff_step_t *step, uint32_t index) {
    const ff_function_t *after = values->checker->after.function;
    const ff_instruction_t *instruction = &after->instructions[index];
    const ff_operand_t *operands = ff_operand_at(after, instruction, 0);
    ff_effect_t effect = ff_meaning_of(values->checker, instruction).effect;
    ff_place_t place = FF_AFTER(index);
    if (effect == FF_DOES_LANE_READ) {
        ff_term_t lane = lane_of(values, &operands[1], (uint32_t)operands[2].value);
        run_implicit_definitions(values, place);
        assign(values, place, ff_term_of_register((ff_physreg_t)operands[0].value),
               operands[1].flags & FF_OPERAND_UNDEF ? FF_TERM_LOST : lane);
    } else if (effect == FF_DOES_LANE_WRITE) {
        ff_term_t sgpr = ff_term_of_register((ff_physreg_t)operands[1].value);
        if (operands[3].flags & FF_OPERAND_UNDEF)
            destroy_lanes(values, place, operands);
        if (operands[0].kind == FF_OPERAND_VREG)
            require(values, FF_TERM_DEFINED,
                    value_of(values, true, lane_of(values, operands, DEFINITION_LANE)), place, FF_NONE);
        assign(values, place, lane_of(values, operands, (uint32_t)operands[2].value),
               operands[1].flags & FF_OPERAND_UNDEF ? FF_TERM_LOST : sgpr);
        run_implicit_definitions(values, place);
        if (kills_argument(values->checker, step, &operands[1]))
            assign(values, place, sgpr, FF_TERM_LOST);
    } else if (operands[0].flags & FF_OPERAND_DEF) {
        destroy_lanes(values, place, operands);
    }
}

static bool run_unpaired(values_t *values, const ff_step_t *step) {
    ff_checker_t *checker = values->checker;
    for (uint32_t i = step->before.first; i < ff_range_end(step->before); i++) {
        if (checker->before.roles[i] != FF_ROLE_SLOT_MOVE)
            continue;
        ff_slot_move_t move = ff_check_slot_move(checker, &checker->before, i);
        if (!is_followed(move))
            return ff_check_cannot_tell(checker, FF_BEFORE(i), FF_NOWHERE,
                                        "a spill of a virtual register was removed");
        if (move.meaning.effect == FF_DOES_RESTORE)
            run_implicit_definitions(values, FF_BEFORE(i));
        run_slot_move(values, FF_BEFORE(i), move, checker->lanes[i], false, FF_TERM_LOST);
        if (move.meaning.effect == FF_DOES_SAVE)
            run_implicit_definitions(values, FF_BEFORE(i));
    }
    for (uint32_t i = step->after.first; i < ff_range_end(step->after); i++)
        if (checker->after.roles[i] == FF_ROLE_LANE_MOVE)
            run_lane_move(values, step, i);
    return true;
}

/* Notes the registers that one side's moves read, and requires that those they write come out equal. */
static void finish_side(values_t *values, bool is_after) {
    FF_EACH (location, values->written[is_after]) {
        ff_event_t write = *write_in_step(values, is_after, *location);
        if (ff_term_is_register(write.source)) {
            ff_history_t *history = ff_timeline_history(values->timeline, write.source);
            arrput(history->move_reads, write);
        }
        bool is_on_both = write_in_step(values, !is_after, *location);
        if (ff_term_is_register(*location) && (is_after || !is_on_both))
            require(values, value_of(values, false, *location), value_of(values, true, *location),
                    (ff_place_t){is_after, write.instruction}, is_on_both ? FF_NONE : *location);
    }
    if (values->written[is_after])
        arrdeln(values->written[is_after], 0, FF_COUNT(values->written[is_after]));
}

static bool run_steps(values_t *values) {
    FF_EACH (step, values->checker->steps) {
        if (values->checker->graph.rank[step->block] == FF_NONE)
            continue;
        values->block = step->block;
        values->time = ff_time_ahead_of(step->block, ff_range_end(step->before)) - step->is_pair;
        if (step->is_pair)
            run_pair(values, step);
        else if (!run_unpaired(values, step))
            return false;
        finish_side(values, false);
        finish_side(values, true);
    }
    return true;
}

/* The first write of `location` that puts a new value there while `other` is not given the same. */
static const ff_event_t *lone_write(ff_timeline_t *timeline, bool is_after, ff_term_t location,
                                    ff_term_t other) {
    const ff_event_t *others = ff_timeline_history(timeline, other)->moved[!is_after];
    FF_EACH (write, ff_timeline_history(timeline, location)->moved[is_after]) {
        const ff_event_t *partner = ff_events_last(others, write->time, write->time + 1);
        bool is_no_op =
            write->source == location || write->source == FF_TERM_UNDEFINED || write->source == FF_TERM_LOST;
        if (!is_no_op && (!partner || partner->source != write->source))
            return write;
    }
    return NULL;
}

/* A second return takes edges that the CFG lacks, so the two locations must agree at all times. */
static bool check_second_return(values_t *values, const obligation_t *obligation) {
    const ff_equation_t *equation = &obligation->equation;
    if (ff_term_is_constant(equation->before) || ff_term_is_register(equation->before) ||
        ff_term_is_constant(equation->after))
        return true;
    const ff_event_t *old = lone_write(values->timeline, false, equation->before, equation->after);
    const ff_event_t *new = lone_write(values->timeline, true, equation->after, equation->before);
    if (!old && !new)
        return true;
    return ff_check_cannot_tell(values->checker, obligation->place,
                                new ? FF_AFTER(new->instruction) : FF_BEFORE(old->instruction),
                                "spills share or were removed in a function that returns twice");
}

static bool discharge(values_t *values, ff_prover_t *prover, const obligation_t *obligation) {
    ff_checker_t *checker = values->checker;
    const ff_equation_t *equation = &obligation->equation;
    if (obligation->if_read != FF_NONE &&
        !ff_timeline_is_read(values->timeline, obligation->if_read, equation->block, equation->time))
        return true;
    ff_place_t mismatch;
    if (ff_prove(prover, *equation, &mismatch))
        return !(checker->before.function->properties.flags & FF_FUNCTION_RETURNS_TWICE) ||
               check_second_return(values, obligation);
    if (equation->before == FF_TERM_DEFINED)
        return ff_check_unsound(checker, obligation->place, mismatch,
                                "a lane VGPR is written before its IMPLICIT_DEF");
    if (mismatch.is_after && mismatch.instruction != FF_NONE && is_last_use(checker, mismatch.instruction) &&
        obligation->if_read == FF_NONE)
        return ff_check_unsound(checker, obligation->place, mismatch,
                                "a restore reads what an earlier one, marked as the last use, may discard");
    if (prover->failed_after_pause)
        return ff_check_unsound(
            checker, obligation->place, mismatch,
            "a restore no longer yields the value that was saved, in lanes that were off for a while");
    if (obligation->if_read == FF_NONE)
        return ff_check_unsound(checker, obligation->place, mismatch,
                                "a restore no longer yields the value that was saved");
    g_autoptr(GString) name = g_string_new(NULL);
    ff_physreg_format(ff_register_of_term(obligation->if_read), checker->before.function->names, name);
    return ff_check_unsound(checker, obligation->place, mismatch,
                            "$%s is read later, but only one side writes it here", name->str);
}

bool ff_check_values(ff_checker_t *checker) {
    if (!FF_COUNT(checker->steps) && !ff_check_needs_callee_saves(checker))
        return true;
    g_auto(ff_timeline_t) timeline = ff_timeline_new(checker);
    g_auto(ff_prover_t) prover = ff_prover_new(&timeline);
    values_t values = {.checker = checker, .timeline = &timeline};
    ff_timeline_add_pauses(&timeline);
    bool holds = run_steps(&values);
    for (uint32_t i = 0; holds && i < FF_COUNT(values.obligations); i++)
        holds = discharge(&values, &prover, &values.obligations[i]);
    arrfree(values.obligations);
    arrfree(values.written[0]);
    arrfree(values.written[1]);
    return holds && ff_check_callee_saves(&prover);
}

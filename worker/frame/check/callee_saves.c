/* A rewrite that settles the callee saves must hand each of those registers back as it came. */
#include "worker/frame/check/equations.h"

enum {
    SGPR_COUNT = 106,
    STACK_POINTER = 32,
    FRAME_POINTER = 33,
};

bool ff_check_needs_callee_saves(const ff_checker_t *checker) {
    const ff_properties_t *old = &checker->before.function->properties;
    bool has_caller = old->convention != FF_CONVENTION_KERNEL && old->convention != FF_CONVENTION_SHADER &&
                      old->convention != FF_CONVENTION_CHAIN;
    return has_caller && (checker->after.function->properties.flags & FF_FUNCTION_CALLEE_SAVES_DONE) &&
           !(old->flags & (FF_FUNCTION_CALLEE_SAVES_DONE | FF_FUNCTION_ENTRY | FF_FUNCTION_NAKED));
}

/* Frame lowering looks after the stack pointer, and after the frame pointer of a function with calls. */
static bool must_preserve(const ff_properties_t *properties, uint32_t sgpr) {
    return ff_check_is_callee_saved(properties, properties->convention, sgpr) && sgpr != STACK_POINTER &&
           !(sgpr == FRAME_POINTER && (properties->flags & FF_FUNCTION_HAS_CALLS));
}

/* The write to a physical lane VGPR that reads the register and kills it, or NULL. */
static const ff_event_t *killing_save(ff_timeline_t *timeline, ff_term_t reg) {
    const ff_function_t *after = timeline->checker->after.function;
    FF_EACH (read, ff_timeline_history(timeline, reg)->move_reads) {
        if (read->instruction >= FF_COUNT(after->instructions))
            continue;
        const ff_instruction_t *move = &after->instructions[read->instruction];
        if (timeline->checker->after.roles[read->instruction] != FF_ROLE_LANE_MOVE ||
            ff_meaning_of(timeline->checker, move).effect != FF_DOES_LANE_WRITE)
            continue;
        const ff_operand_t *operands = ff_operand_at(after, move, 0);
        if (operands[0].kind == FF_OPERAND_PHYSREG && (operands[1].flags & FF_OPERAND_KILLED) &&
            operands[1].value == ff_register_of_term(reg))
            return read;
    }
    return NULL;
}

/* Later passes may reuse a register that its save kills, so it needs a restore even if nothing changes it. */
static bool check_killed(ff_timeline_t *timeline, ff_term_t reg, uint32_t block, uint32_t instruction) {
    uint32_t restore_block = timeline->checker->before.function->properties.restore_block;
    ff_range_t times = ff_times_of_block(timeline, restore_block ? restore_block - 1 : block);
    const ff_event_t *save = killing_save(timeline, reg);
    if (!save ||
        ff_events_last(ff_timeline_history(timeline, reg)->moved[true], times.first, ff_range_end(times)))
        return true;
    return ff_check_cannot_tell(
        timeline->checker, FF_BEFORE(instruction), FF_AFTER(save->instruction),
        "a callee-saved register is killed by its save, and has no restore at a return");
}

static bool check_return(ff_prover_t *prover, uint32_t block, uint32_t instruction) {
    ff_checker_t *checker = prover->timeline->checker;
    const ff_properties_t *properties = &checker->before.function->properties;
    if (properties->convention == FF_CONVENTION_OTHER)
        return ff_check_cannot_tell(checker, FF_BEFORE(instruction), FF_NOWHERE,
                                    "the callee-saved registers of this calling convention are not known");
    for (uint32_t sgpr = 0; sgpr < SGPR_COUNT; sgpr++) {
        ff_term_t reg = ff_term_of_register(FF_PHYSREG(FF_FILE_SGPR, 2 * sgpr, 2));
        ff_equation_t equation = {FF_TERM_ON_ENTRY + reg, reg, block,
                                  ff_time_ahead_of(block, instruction) + 1};
        ff_place_t mismatch;
        if (must_preserve(properties, sgpr) && !ff_prove(prover, equation, &mismatch))
            return ff_check_unsound(checker, FF_BEFORE(instruction), mismatch,
                                    "callee-saved $sgpr%u does not have its entry value at a return", sgpr);
        if (must_preserve(properties, sgpr) && !check_killed(prover->timeline, reg, block, instruction))
            return false;
    }
    return true;
}

bool ff_check_callee_saves(ff_prover_t *prover) {
    ff_checker_t *checker = prover->timeline->checker;
    const ff_function_t *function = checker->before.function;
    if (!ff_check_needs_callee_saves(checker))
        return true;
    FF_EACH (block, checker->graph.order) {
        ff_range_t range = function->blocks[*block].instructions;
        for (uint32_t i = range.first; i < ff_range_end(range); i++)
            if (ff_meaning_of(checker, &function->instructions[i]).effect == FF_DOES_RETURN &&
                !check_return(prover, *block, i))
                return false;
    }
    return ff_check_entry_exec(checker);
}

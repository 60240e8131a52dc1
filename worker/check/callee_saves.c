/* A rewrite that settles the callee saves must hand each of those registers back as it came. */
#include "worker/check/equations.h"

enum {
    SGPR_COUNT = 106,
    STACK_POINTER = 32,
    FRAME_POINTER = 33,
};

bool ff_check_owes_callee_saves(const ff_checker_t *checker) {
    const ff_properties_t *old = &checker->before.function->properties;
    return (checker->after.function->properties.flags & FF_FUNCTION_CALLEE_SAVES_DONE) &&
           !(old->flags & (FF_FUNCTION_CALLEE_SAVES_DONE | FF_FUNCTION_ENTRY | FF_FUNCTION_NAKED));
}

/* Frame lowering looks after the stack pointer, and after the frame pointer of a function with calls. */
static bool is_owed(const ff_properties_t *properties, uint32_t sgpr) {
    return ff_check_is_callee_saved(properties->convention, properties->llvm_version, sgpr) &&
           sgpr != STACK_POINTER && !(sgpr == FRAME_POINTER && (properties->flags & FF_FUNCTION_HAS_CALLS));
}

static bool check_return(ff_prover_t *prover, uint32_t block, uint32_t instruction) {
    ff_checker_t *checker = prover->timeline->checker;
    const ff_properties_t *properties = &checker->before.function->properties;
    if (properties->convention != FF_CONVENTION_C && properties->convention != FF_CONVENTION_GFX)
        return ff_check_cannot_tell(checker, FF_BEFORE(instruction), FF_NOWHERE,
                                    "the callee-saved registers of this calling convention are not known");
    for (uint32_t sgpr = 0; sgpr < SGPR_COUNT; sgpr++) {
        ff_term_t reg = ff_term_of_register(FF_PHYSREG(FF_FILE_SGPR, 2 * sgpr, 2));
        ff_equation_t equation = {FF_TERM_ON_ENTRY + reg, reg, block,
                                  ff_time_ahead_of(block, instruction) + 1};
        ff_place_t culprit;
        if (is_owed(properties, sgpr) && !ff_prove(prover, equation, &culprit))
            return ff_check_unsound(checker, FF_BEFORE(instruction), culprit,
                                    "callee-saved $sgpr%u does not have its entry value at a return", sgpr);
    }
    return true;
}

bool ff_check_callee_saves(ff_prover_t *prover) {
    const ff_checker_t *checker = prover->timeline->checker;
    const ff_function_t *function = checker->before.function;
    if (!ff_check_owes_callee_saves(checker))
        return true;
    FF_EACH (block, checker->graph.order) {
        ff_range_t range = function->blocks[*block].instructions;
        for (uint32_t i = range.first; i < ff_range_end(range); i++)
            if (ff_meaning_of(checker, &function->instructions[i]).effect == FF_DOES_RETURN &&
                !check_return(prover, *block, i))
                return false;
    }
    return true;
}

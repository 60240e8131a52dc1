/* A whole-wave function may take its caller's exec into another SGPR than before, and hand it back in
 * another. Where that is harmless, `before` is given the same copies, and the other stages go on from there.
 */
#include "proto/splice.h"
#include "worker/frame/check/checker.h"

enum {
    /* Between the registers of the frame and the callee-saved ones. */
    FIRST_FREE_SGPR = 36,
    FREE_SGPRS_END = 64,
};

static bool sets_entry_exec(const char *opcode) {
    return g_str_equal(opcode, "SI_WHOLE_WAVE_FUNC_SETUP");
}

static bool takes_entry_exec(const char *opcode) {
    return g_str_equal(opcode, "SI_WHOLE_WAVE_FUNC_RETURN") ||
           g_str_equal(opcode, "SI_TCRETURN_GFX_WholeWave");
}

/* The first such instruction of the block, if its operand is physical; otherwise FF_NONE. */
static uint32_t find(const ff_function_t *function, uint32_t block, bool (*is_wanted)(const char *)) {
    ff_range_t range = function->blocks[block].instructions;
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        const ff_instruction_t *instruction = &function->instructions[i];
        if (is_wanted(function->names[instruction->opcode]) && instruction->operands.count)
            return ff_operand_at(function, instruction, 0)->kind == FF_OPERAND_PHYSREG ? i : FF_NONE;
    }
    return FF_NONE;
}

static ff_physreg_t register_of(const ff_function_t *function, uint32_t instruction) {
    return (ff_physreg_t)ff_operand_at(function, &function->instructions[instruction], 0)->value;
}

static bool names(const ff_function_t *function, uint32_t instruction, ff_physreg_t reg) {
    FF_EACH_IN (operand, function->operands, function->instructions[instruction].operands)
        if (operand->kind == FF_OPERAND_PHYSREG && ff_physregs_overlap((ff_physreg_t)operand->value, reg))
            return true;
    return false;
}

static bool is_scratch(const ff_properties_t *properties, ff_physreg_t reg, ff_physreg_t old) {
    uint32_t first = ff_physreg_first(reg);
    uint32_t halves = ff_physreg_halves(reg);
    return ff_physreg_file(reg) == FF_FILE_SGPR && halves == ff_physreg_halves(old) && first % halves == 0 &&
           first >= 2 * FIRST_FREE_SGPR && first + halves <= 2 * FREE_SGPRS_END &&
           !ff_check_is_frame_register(properties, reg) && !ff_physregs_overlap(reg, properties->exec_copy) &&
           !ff_physregs_overlap(reg, properties->long_branch);
}

/* The prologue writes the register, so it must be free from the entry on. */
static bool is_free_up_to(const ff_function_t *function, uint32_t set_up, ff_physreg_t reg) {
    FF_EACH (successor, function->successors)
        if (*successor == 0)
            return false;
    FF_EACH_IN (live_in, function->live_ins, function->blocks[0].live_ins)
        if (ff_physregs_overlap(live_in->reg, reg))
            return false;
    for (uint32_t i = 0; i <= set_up; i++) {
        FF_EACH_IN (operand, function->operands, function->instructions[i].operands)
            if (ff_check_is_mask(operand))
                return false;
        if (names(function, i, reg))
            return false;
    }
    return true;
}

typedef struct {
    const ff_function_t *before;
    const ff_function_t *after;
    ff_function_t *copy; /* of `before`; NULL until it changes */
    ff_splice_t splice;
} follower_t;

static ff_function_t *copy_with_names(const ff_function_t *before, const ff_function_t *after) {
    ff_function_t *copy = ff_function_copy(before);
    for (uint32_t i = FF_COUNT(copy->names); i < FF_COUNT(after->names); i++)
        ff_function_intern(copy, after->names[i]);
    for (uint32_t i = 0; i < FF_COUNT(copy->instructions); i++)
        copy->instructions[i].origin = i;
    return copy;
}

static void follow(follower_t *follower, uint32_t block, bool sets) {
    const ff_function_t *before = follower->before;
    const ff_function_t *after = follower->after;
    uint32_t old = find(before, block, sets ? sets_entry_exec : takes_entry_exec);
    uint32_t new = old == FF_NONE ? FF_NONE : find(after, block, sets ? sets_entry_exec : takes_entry_exec);
    if (new == FF_NONE)
        return;
    ff_physreg_t reg = register_of(after, new);
    if (!is_scratch(&after->properties, reg, register_of(before, old)) ||
        (sets ? !is_free_up_to(before, old, reg) : names(before, old, reg)))
        return;
    if (!follower->copy)
        follower->copy = copy_with_names(before, after);
    ff_function_t *copy = follower->copy;
    ff_operand_t written = {.kind = FF_OPERAND_PHYSREG, .value = reg, .flags = FF_OPERAND_DEF};
    ff_operand_t read = {.kind = FF_OPERAND_PHYSREG, .value = reg, .flags = FF_OPERAND_KILLED};
    ff_operand_t *holder = ff_operand_at(copy, &copy->instructions[old], 0);
    ff_operand_t operands[] = {sets ? *holder : written, sets ? read : *holder};
    *holder = sets ? written : read;
    ff_instruction_t move = {
        .opcode = ff_function_intern(copy, "COPY"),
        .operands = ff_function_add_operands(copy, operands, G_N_ELEMENTS(operands)),
        .origin = old,
    };
    ff_splice_insert(&follower->splice, block, sets ? old + 1 : old, move);
}

ff_function_t *ff_check_follow_entry_exec(const ff_function_t *before, const ff_function_t *after) {
    if (before->properties.convention != FF_CONVENTION_GFX ||
        FF_COUNT(before->blocks) != FF_COUNT(after->blocks))
        return NULL;
    follower_t follower = {.before = before, .after = after};
    for (uint32_t block = 0; block < FF_COUNT(before->blocks); block++) {
        if (block == 0)
            follow(&follower, block, true);
        follow(&follower, block, false);
    }
    if (follower.copy)
        ff_splice_apply(&follower.splice, follower.copy);
    return follower.copy;
}

bool ff_check_entry_exec(ff_checker_t *checker) {
    const ff_function_t *after = checker->after.function;
    uint32_t set_up = after->blocks ? find(after, 0, sets_entry_exec) : FF_NONE;
    if (set_up == FF_NONE)
        return true;
    ff_physreg_t reg = register_of(after, set_up);
    uint32_t number = ff_physreg_first(reg) / 2;
    return ff_physreg_file(reg) != FF_FILE_SGPR ||
           !ff_check_is_callee_saved(&after->properties, after->properties.convention, number) ||
           ff_check_unsound(checker, FF_AFTER(set_up), FF_NOWHERE,
                            "the prologue puts exec in callee-saved $sgpr%u before that is saved", number);
}

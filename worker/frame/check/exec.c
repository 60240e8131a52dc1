#include "worker/frame/check/exec.h"

static uint8_t trace_block(const ff_checker_t *checker, uint32_t block, uint8_t mode) {
    const ff_function_t *function = checker->before.function;
    ff_range_t range = function->blocks[block].instructions;
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        ff_meaning_t meaning = ff_meaning_of(checker, &function->instructions[i]);
        if (meaning.effect == FF_DOES_ENTER_STRICT)
            mode = FF_LANES_ALL;
        else if (meaning.effect == FF_DOES_EXIT_STRICT)
            mode = FF_LANES_ACTIVE;
        else if (checker->before.roles[i] == FF_ROLE_SLOT_MOVE)
            checker->lanes[i] = meaning.is_whole_wave || meaning.is_scalar ? FF_LANES_ALL : mode;
    }
    return mode;
}

static void find_lanes(ff_checker_t *checker) {
    const ff_function_t *function = checker->before.function;
    checker->lanes = g_new0(uint8_t, FF_COUNT(function->instructions) + 1);
    g_autofree uint8_t *on_entry = g_new0(uint8_t, FF_COUNT(function->blocks) + 1);
    uint32_t *pending = NULL;
    on_entry[0] = FF_LANES_ACTIVE;
    arrput(pending, 0);
    while (FF_COUNT(pending)) {
        uint32_t block = arrpop(pending);
        uint8_t mode = trace_block(checker, block, on_entry[block]);
        FF_EACH_IN (next, function->successors, function->blocks[block].successors) {
            if (mode & ~on_entry[*next])
                arrput(pending, *next);
            on_entry[*next] |= mode;
        }
    }
    arrfree(pending);
}

static bool is_exec(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_PHYSREG && ff_physregs_overlap((ff_physreg_t)operand->value, FF_EXEC);
}

static bool is_mask_register(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_PHYSREG && !is_exec(operand) &&
           !(operand->flags & FF_OPERAND_IMPLICIT);
}

/* The copy of exec that opens an `if` has an implicit definition of it, only to keep its place. */
static bool writes_exec(const ff_checker_t *checker, const ff_instruction_t *instruction) {
    const ff_function_t *function = checker->before.function;
    if (ff_meaning_of(checker, instruction).effect == FF_DOES_COPY)
        return instruction->operands.count && is_exec(ff_operand_at(function, instruction, 0));
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if ((operand->flags & FF_OPERAND_DEF) && is_exec(operand))
            return true;
    return false;
}

static bool has_exec_at(const ff_function_t *function, const ff_instruction_t *instruction,
                        uint32_t position) {
    if (position >= instruction->operands.count)
        return false;
    const ff_operand_t *operand = ff_operand_at(function, instruction, position);
    return is_exec(operand) && !(operand->flags & FF_OPERAND_IMPLICIT);
}

static bool takes_all_ones(const ff_function_t *function, const ff_instruction_t *instruction) {
    const ff_operand_t *source =
        instruction->operands.count > 1 ? ff_operand_at(function, instruction, 1) : NULL;
    return source && source->kind == FF_OPERAND_IMMEDIATE && source->value == -1;
}

static bool is_plain_move(const char *name) {
    return g_str_equal(name, "COPY") || g_str_has_prefix(name, "S_MOV_B");
}

const ff_operand_t *ff_check_exec_source(const ff_function_t *function, const ff_instruction_t *instruction) {
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (!(operand->flags & FF_OPERAND_DEF) && is_mask_register(operand))
            return operand;
    return NULL;
}

const ff_operand_t *ff_check_exec_copy(const ff_checker_t *checker, const ff_instruction_t *instruction) {
    const ff_function_t *function = checker->before.function;
    if (instruction->operands.count < 2 || !is_mask_register(ff_operand_at(function, instruction, 0)))
        return NULL;
    bool copies =
        ff_meaning_of(checker, instruction).saves_exec ||
        (has_exec_at(function, instruction, 1) && is_plain_move(function->names[instruction->opcode]));
    return copies ? ff_operand_at(function, instruction, 0) : NULL;
}

/* By the instruction alone. */
static ff_exec_write_t classify(const ff_function_t *function, const ff_instruction_t *instruction) {
    const char *name = function->names[instruction->opcode];
    bool has_exec_first = has_exec_at(function, instruction, 1);
    bool has_exec = has_exec_first || has_exec_at(function, instruction, 2);
    if ((g_str_has_prefix(name, "S_AND_B") && has_exec) ||
        (g_str_has_prefix(name, "S_ANDN2_B") && has_exec_first) || g_str_has_prefix(name, "S_AND_SAVEEXEC") ||
        g_str_has_prefix(name, "V_CMPX"))
        return FF_EXEC_NARROW;
    if ((g_str_has_prefix(name, "S_OR_B") && has_exec) || g_str_has_prefix(name, "S_OR_SAVEEXEC"))
        return takes_all_ones(function, instruction) ? FF_EXEC_WIDEN : FF_EXEC_REJOIN;
    if (g_str_has_prefix(name, "S_WQM") && has_exec)
        return FF_EXEC_WIDEN;
    if (is_plain_move(name))
        return takes_all_ones(function, instruction) ? FF_EXEC_WIDEN : FF_EXEC_MOVE;
    return g_str_has_prefix(name, "S_XOR_B") && has_exec ? FF_EXEC_TOGGLE : FF_EXEC_UNKNOWN;
}

static bool is_move_back(const ff_checker_t *checker, const ff_instruction_t *opening,
                         const ff_instruction_t *closing) {
    const ff_operand_t *copy = ff_check_exec_copy(checker, opening);
    const ff_operand_t *source = ff_check_exec_source(checker->before.function, closing);
    return copy && source && copy->value == source->value;
}

/* Exec is the same after a whole-wave bracket as before it, and every spill within reaches all lanes. */
static void close_bracket(const ff_checker_t *checker, uint32_t opening, uint32_t closing) {
    checker->exec_writes[opening] = FF_EXEC_KEEPS;
    for (uint32_t i = opening; i < closing; i++)
        if (checker->lanes[i])
            checker->lanes[i] = FF_LANES_ALL;
}

static void classify_block(const ff_checker_t *checker, ff_range_t range) {
    const ff_function_t *function = checker->before.function;
    uint8_t *writes = checker->exec_writes;
    uint32_t last = FF_NONE; /* the latest write */
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        const ff_instruction_t *instruction = &function->instructions[i];
        const ff_instruction_t *previous = last == FF_NONE ? NULL : &function->instructions[last];
        ff_meaning_t meaning = ff_meaning_of(checker, instruction);
        if (meaning.branches_on_exec && previous && writes[last] != FF_EXEC_REJOIN &&
            g_str_has_suffix(function->names[previous->opcode], "_term"))
            writes[last] = classify(function, previous) == FF_EXEC_TOGGLE ? FF_EXEC_TOGGLE : FF_EXEC_BRANCH;
        if (meaning.effect == FF_DOES_ENTER_STRICT || meaning.effect == FF_DOES_EXIT_STRICT ||
            !writes_exec(checker, instruction))
            continue;
        ff_exec_write_t write = classify(function, instruction);
        if (write == FF_EXEC_MOVE && previous && writes[last] == FF_EXEC_WIDEN &&
            is_move_back(checker, previous, instruction))
            close_bracket(checker, last, i);
        else
            writes[i] = write == FF_EXEC_TOGGLE ? FF_EXEC_UNKNOWN : write;
        last = i;
    }
}

void ff_check_read_exec(ff_checker_t *checker) {
    const ff_function_t *function = checker->before.function;
    find_lanes(checker);
    if (!memchr(checker->lanes, FF_LANES_ACTIVE, FF_COUNT(function->instructions)))
        return;
    checker->exec_writes = g_new0(uint8_t, FF_COUNT(function->instructions));
    FF_EACH (block, checker->graph.order)
        classify_block(checker, function->blocks[*block].instructions);
}

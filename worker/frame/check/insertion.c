#include "worker/frame/check/insertion.h"

bool ff_check_writes_exec(const ff_function_t *function, const ff_instruction_t *instruction) {
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_PHYSREG && (operand->flags & FF_OPERAND_DEF) &&
            ff_physregs_overlap((ff_physreg_t)operand->value, FF_EXEC))
            return true;
    return false;
}

static bool is_terminator(const ff_function_t *function, const ff_instruction_t *instruction) {
    const char *name = function->names[instruction->opcode];
    if (name[0] != 'S' && name[0] != 'V')
        return g_str_equal(name, "INLINEASM_BR");
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_BLOCK)
            return true;
    return g_str_has_suffix(name, "_term") || g_str_has_suffix(name, "_TERMINATOR") ||
           g_str_has_prefix(name, "S_ENDPGM") || g_str_has_prefix(name, "S_SETPC") ||
           g_str_has_prefix(name, "SI_CS_CHAIN_TC") || (name[1] == 'I' && strstr(name, "RETURN"));
}

static bool reads_new_register(const ff_function_t *function, const ff_instruction_t *instruction,
                               const bool *is_old) {
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_VREG && !is_old[operand->value])
            return true;
    return false;
}

ff_range_t ff_check_room(const ff_checker_t *checker, uint32_t block, const bool *is_old) {
    const ff_function_t *after = checker->after.function;
    ff_range_t range = after->blocks[block].instructions;
    uint32_t first = range.first;
    bool only_copies = true; /* so far, besides what opens the block */
    bool needs_base = false; /* an instruction so far */
    uint32_t i = range.first;
    for (; i < ff_range_end(range) && !is_terminator(after, &after->instructions[i]); i++) {
        const ff_instruction_t *instruction = &after->instructions[i];
        const char *name = after->names[instruction->opcode];
        if (checker->after.roles[i] == FF_ROLE_IGNORED)
            continue;
        /* LLVM lowers these at the top of their block. Instruction selection may leave a reference to an
         * object ahead of one, and then its base has no other place. */
        bool is_hoisted = g_str_has_prefix(name, "SI_INIT_EXEC") || g_str_equal(name, "SI_INIT_WHOLE_WAVE") ||
                          g_str_equal(name, "SI_END_CF");
        bool restores_exec =
            block != 0 && g_str_has_prefix(name, "S_") && ff_check_writes_exec(after, instruction);
        ff_effect_t effect = ff_meaning_of(checker, instruction).effect;
        if (g_str_equal(name, "PHI") || g_str_equal(name, "SI_WHOLE_WAVE_FUNC_SETUP") ||
            (is_hoisted && !needs_base) ||
            (only_copies && (restores_exec || g_str_has_suffix(name, "_LABEL"))))
            first = i + 1;
        else
            only_copies &= effect == FF_DOES_COPY || effect == FF_DOES_IMPLICIT_DEF;
        needs_base = needs_base || reads_new_register(after, instruction, is_old);
    }
    return (ff_range_t){first, i - first};
}

/* Fills in `is_live` for the block, and returns whether $scc is live at its top. */
static bool scan_scc(const ff_checker_t *checker, uint32_t block, bool live, bool *is_live) {
    const ff_function_t *after = checker->after.function;
    ff_range_t range = after->blocks[block].instructions;
    for (uint32_t i = ff_range_end(range); i-- > range.first;) {
        is_live[i] = live;
        if (checker->after.roles[i] == FF_ROLE_IGNORED)
            continue;
        bool reads = false;
        FF_EACH_IN (operand, after->operands, after->instructions[i].operands) {
            if (operand->kind != FF_OPERAND_PHYSREG || operand->value != FF_SCC)
                continue;
            live &= !(operand->flags & FF_OPERAND_DEF);
            reads |= !(operand->flags & (FF_OPERAND_DEF | FF_OPERAND_UNDEF));
        }
        live |= reads;
    }
    return live;
}

bool *ff_check_scc_liveness(const ff_checker_t *checker) {
    const ff_function_t *after = checker->after.function;
    bool *is_live = g_new0(bool, FF_COUNT(after->instructions) + 1);
    g_autofree bool *leaves = g_new0(bool, FF_COUNT(after->blocks));
    uint32_t *pending = NULL;
    FF_APPEND_ALL(pending, checker->graph.order);
    while (FF_COUNT(pending)) {
        uint32_t block = arrpop(pending);
        if (!scan_scc(checker, block, leaves[block], is_live))
            continue;
        FF_EACH_IN (previous, checker->graph.predecessors, checker->graph.incoming[block]) {
            if (!leaves[*previous])
                arrput(pending, *previous);
            leaves[*previous] = true;
        }
    }
    arrfree(pending);
    return is_live;
}

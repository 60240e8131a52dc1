/* True killed and dead flags, from the plainest liveness there is: a mask of halves for each register. */
#include "tests/oracle/generator/statements.h"

/* To LLVM's flags, a partial definition that is not undef reads the register, though it reads no half. */
#define KEPT_WHOLE ((uint64_t)1 << 63)

static bool is_use(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_VREG && !(operand->flags & (FF_OPERAND_DEF | FF_OPERAND_UNDEF));
}

static bool is_definition(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_VREG && operand->flags & FF_OPERAND_DEF;
}

static void step_back(gen_t *gen, ff_range_t operands, uint64_t *live, uint32_t percent) {
    ff_function_t *function = gen->code.function;
    FF_EACH_IN (operand, function->operands, operands)
        if (percent && is_definition(operand) && !live[operand->value] && chance(gen, percent))
            operand->flags |= FF_OPERAND_DEAD;
    FF_EACH_IN (operand, function->operands, operands) {
        if (!is_definition(operand))
            continue;
        bool keeps_others = operand->subreg && !(operand->flags & FF_OPERAND_UNDEF);
        uint64_t *halves = &live[operand->value];
        *halves = keeps_others ? (*halves & ~ff_named_halves(function, operand)) | KEPT_WHOLE : 0;
    }
    FF_EACH_IN (operand, function->operands, operands) {
        if (!is_use(operand))
            continue;
        if (percent && !live[operand->value] && chance(gen, percent))
            operand->flags |= FF_OPERAND_KILLED;
        live[operand->value] |= ff_named_halves(function, operand);
    }
}

/* Sets that share of the flags that `live_ins` allows. True if `live_ins` grew. */
static bool sweep(gen_t *gen, uint64_t *live_ins, uint32_t percent) {
    const ff_function_t *function = gen->code.function;
    size_t count = arrlenu(function->vregs);
    g_autofree uint64_t *live = g_new(uint64_t, count);
    bool has_grown = false;
    for (uint32_t index = FF_COUNT(function->blocks); index-- > 0;) {
        const ff_block_t *block = &function->blocks[index];
        memset(live, 0, count * sizeof *live);
        FF_EACH_IN (successor, function->successors, block->successors)
            for (size_t vreg = 0; vreg < count; vreg++)
                live[vreg] |= live_ins[*successor * count + vreg];
        for (uint32_t i = ff_range_end(block->instructions); i-- > block->instructions.first;)
            if (!g_str_equal(function->names[function->instructions[i].opcode], "DBG_VALUE"))
                step_back(gen, function->instructions[i].operands, live, percent);
        has_grown |= memcmp(&live_ins[index * count], live, count * sizeof *live) != 0;
        memcpy(&live_ins[index * count], live, count * sizeof *live);
    }
    return has_grown;
}

void add_liveness_flags(gen_t *gen) {
    static const uint32_t shares[] = {0, 50, 100, 100};
    const ff_function_t *function = gen->code.function;
    if (!function->vregs)
        return;
    g_autofree uint64_t *live_ins = g_new0(uint64_t, arrlenu(function->blocks) * arrlenu(function->vregs));
    while (sweep(gen, live_ins, 0))
        continue;
    sweep(gen, live_ins, FF_PICK(&gen->random, shares));
}

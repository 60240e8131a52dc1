/* What the flags of virtual registers do, at the stage `copies`. They reach only the active lanes: the
 * waiting ones are on another path. */
#include "tests/oracle/interpreter/machine.h"

void forget_halves(machine_t *machine, const ff_operand_t *reg, uint64_t halves) {
    ff_operand_t whole = {.kind = FF_OPERAND_VREG, .value = reg->value};
    for (uint32_t dword = 0; dword < dwords_of(machine, &whole); dword++, halves >>= 2) {
        ff_value_t lost = (halves & 1 ? LOW_HALF : 0) | (halves & 2 ? HIGH_HALF : 0);
        EACH_LANE (lane, lost ? lanes_of(machine, reg) : 0)
            row_of(machine, &whole, dword)[lane] &= ~lost;
    }
}

static bool lies_in_its_register(const ff_function_t *function, const ff_operand_t *reg) {
    uint32_t first = ff_subreg_first(reg->subreg);
    uint32_t halves = ff_subreg_halves(reg->subreg);
    return first + halves <= ff_vreg_halves(function, reg->value) && (halves <= 1 || first % 2 == 0);
}

/* An early-clobber definition takes effect before the reads, and so does its `undef`. */
void flags_before(machine_t *machine) {
    const ff_function_t *function = machine->function;
    FF_EACH_IN (operand, function->operands, machine->instruction->operands) {
        if (operand->kind != FF_OPERAND_VREG)
            continue;
        if (!lies_in_its_register(function, operand))
            fault(machine, "a register has no such subregister");
        else if (operand->flags & FF_OPERAND_EARLY_CLOBBER)
            forget_halves(machine, operand,
                          operand->flags & FF_OPERAND_UNDEF ? UINT64_MAX
                                                            : ff_named_halves(function, operand));
    }
}

static uint64_t written_halves(const machine_t *machine, int64_t vreg) {
    uint64_t halves = 0;
    FF_EACH_IN (operand, machine->function->operands, machine->instruction->operands)
        if (operand->kind == FF_OPERAND_VREG && operand->value == vreg && operand->flags & FF_OPERAND_DEF)
            halves |= ff_named_halves(machine->function, operand);
    return halves;
}

/* As in LLVM, `dead` speaks of the subregister, and `killed` of the whole unless that is also written. */
void flags_after(machine_t *machine) {
    FF_EACH_IN (operand, machine->function->operands, machine->instruction->operands) {
        if (operand->kind != FF_OPERAND_VREG)
            continue;
        uint64_t named = ff_named_halves(machine->function, operand);
        uint64_t written = written_halves(machine, operand->value);
        if (operand->flags & FF_OPERAND_DEAD)
            forget_halves(machine, operand, named);
        if (operand->flags & FF_OPERAND_DEF && operand->flags & FF_OPERAND_UNDEF)
            forget_halves(machine, operand, ~written);
        if (operand->flags & FF_OPERAND_KILLED)
            forget_halves(machine, operand, written ? named & ~written : UINT64_MAX);
    }
}

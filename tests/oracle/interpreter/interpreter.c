#include "tests/oracle/interpreter/interpreter.h"

#include "tests/oracle/interpreter/machine.h"

enum {
    /* Counted in blocks, so that a function and its rewrite stop at the same place. */
    STEP_BOUND = 200,
};

static void pass_to_phi(machine_t *machine, const ff_instruction_t *phi, uint32_t from, uint32_t lanes) {
    const ff_operand_t *operands = ff_operand_at(machine->function, phi, 0);
    for (uint32_t i = 1; i < phi->operands.count; i += 2) {
        for (uint32_t dword = 0; operands[i + 1].value == from && dword < dwords_of(machine, operands);
             dword++)
            EACH_LANE (lane, is_scalar(machine, operands) ? 1 : lanes)
                phi_row_of(machine, operands, dword)[lane] = read_operand(machine, &operands[i], dword, lane);
    }
}

/* A PHI is a copy before the terminators of each predecessor, so waiting lanes keep what they were given. */
static void pass_to_phis(machine_t *machine, const ff_block_t *block) {
    const ff_function_t *function = machine->function;
    if (function->properties.stage != FF_STAGE_LOCALS)
        return;
    FF_EACH_IN (successor, function->successors, block->successors)
        FF_EACH_IN (phi, function->instructions, function->blocks[*successor].instructions) {
            if (!g_str_equal(function->names[phi->opcode], "PHI"))
                break;
            pass_to_phi(machine, phi, (uint32_t)(block - function->blocks), active_lanes(machine));
        }
}

static void execute(machine_t *machine, const semantics_t *meaning) {
    bool honours_flags = machine->function->properties.stage == FF_STAGE_COPIES;
    if (honours_flags)
        flags_before(machine);
    if (machine->run.fault)
        return;
    meaning->execute(machine, meaning->variant);
    if (honours_flags)
        flags_after(machine);
}

static void run_block(machine_t *machine, const semantics_t *const *semantics, const ff_block_t *block) {
    bool has_passed = false;
    FF_EACH_IN (instruction, machine->function->instructions, block->instructions) {
        const semantics_t *meaning = semantics[instruction->opcode];
        machine->instruction = instruction;
        machine->run.last_instruction = (uint32_t)(instruction - machine->function->instructions);
        if (meaning->is_terminator && !has_passed) {
            pass_to_phis(machine, block);
            has_passed = true;
        }
        execute(machine, meaning);
        if (machine->run.fault || machine->run.has_returned || machine->next_block != FF_NONE)
            return;
    }
    if (!has_passed)
        pass_to_phis(machine, block);
}

ff_run_t ff_interpret(const ff_function_t *function, const ff_function_t *original, uint64_t input) {
    machine_t machine = {.function = function, .original = original, .input = input};
    const semantics_t **semantics = g_new(const semantics_t *, FF_COUNT(function->names));
    for (uint32_t name = 0; name < FF_COUNT(function->names); name++)
        semantics[name] = semantics_of(function->names[name]);
    registers_init(&machine);
    frame_init(&machine);
    uint32_t block = 0;
    for (uint32_t step = 0; step < STEP_BOUND && !machine.run.fault && !machine.run.has_returned; step++) {
        g_assert(block < FF_COUNT(function->blocks));
        machine.next_block = FF_NONE;
        run_block(&machine, semantics, &function->blocks[block]);
        block = machine.next_block == FF_NONE ? block + 1 : machine.next_block;
    }
    frame_clear(&machine);
    registers_clear(&machine);
    g_free((void *)semantics);
    return machine.run;
}

void ff_run_clear(ff_run_t *run) {
    arrfree(run->trace);
}

static bool can_replace(ff_value_t old, ff_value_t new) {
    ff_value_t binding = (old & LOW_HALF ? LOW_HALF : 0) | (old & HIGH_HALF ? HIGH_HALF : 0);
    return new == FF_NO_LOCATION || ((old ^ new) & binding) == 0;
}

char *ff_run_difference(const ff_run_t *before, const ff_run_t *after, bool with_debug_values) {
    for (uint32_t i = 0; i < MIN(FF_COUNT(before->trace), FF_COUNT(after->trace)); i++) {
        ff_event_t old = before->trace[i];
        ff_event_t new = after->trace[i];
        if ((with_debug_values || !old.is_debug) && !can_replace(old.value, new.value))
            return g_strdup_printf("instruction %u shows %s, where instruction %u of the original shows %#x",
                                   new.instruction, new.value ? "another value" : "an undefined value",
                                   old.instruction, (uint32_t)old.value);
    }
    if (after->fault)
        return g_strdup_printf("at instruction %u, %s", after->last_instruction, after->fault);
    if (FF_COUNT(before->trace) != FF_COUNT(after->trace) || before->has_returned != after->has_returned)
        return g_strdup("the runs differ in length");
    return NULL;
}

/* Physical and virtual registers, and what calls and returns do to them. */
#include "tests/oracle/interpreter/machine.h"
#include "tests/oracle/random.h"

enum {
    FILE_ROWS = 256,
    PHYSICAL_ROWS = (FF_FILE_SPECIAL + 1) * FILE_ROWS,
    SGPRS = 106,
    STACK_POINTER = 32,
    FRAME_POINTER = 33,
};

static ff_value_t entry_value(const machine_t *machine, ff_physreg_t reg, uint32_t lane) {
    return defined(ff_mix(machine->input + reg, lane));
}

static uint32_t row_index(ff_physreg_t reg) {
    g_assert(ff_physreg_file(reg) <= FF_FILE_SPECIAL && ff_physreg_first(reg) / 2 < FILE_ROWS);
    return ff_physreg_file(reg) * FILE_ROWS + ff_physreg_first(reg) / 2;
}

static ff_value_t *row_at(machine_t *machine, uint32_t index) {
    ff_value_t **row = &machine->registers.rows[index];
    if (!*row) {
        bool is_sgpr = index / FILE_ROWS == FF_FILE_SGPR;
        *row = g_new0(ff_value_t, is_sgpr ? 1 : WAVE_LANES);
    }
    return *row;
}

ff_value_t *physical_row(machine_t *machine, ff_physreg_t reg) {
    bool is_new = !machine->registers.rows[row_index(reg)];
    ff_value_t *row = row_at(machine, row_index(reg));
    uint32_t number = ff_physreg_first(reg) / 2;
    if (is_new && ff_physreg_file(reg) == FF_FILE_SGPR)
        row[0] = entry_value(machine, ff_sgprs(number, 1), 0);
    if (is_new && ff_physreg_file(reg) == FF_FILE_VGPR && (number == 0 || ff_vgpr_is_callee_saved(number)))
        for (uint32_t lane = 0; lane < FF_THREADS; lane++)
            row[lane] = entry_value(machine, ff_vgprs(number, 1), lane);
    return row;
}

void registers_init(machine_t *machine) {
    registers_t *registers = &machine->registers;
    for (uint32_t vreg = 0; vreg < FF_COUNT(machine->function->vregs); vreg++) {
        vreg_rows_t rows = {PHYSICAL_ROWS + registers->vreg_rows,
                            (ff_vreg_halves(machine->function, vreg) + 1) / 2,
                            ff_vreg_is_scalar(machine->function, vreg)};
        arrput(registers->vregs, rows);
        registers->vreg_rows += rows.dwords;
    }
    registers->rows = g_new0(ff_value_t *, PHYSICAL_ROWS + 2 * registers->vreg_rows);
    uint64_t launch = ff_mix(machine->input, 0);
    *physical_row(machine, FF_EXEC_LO) =
        defined(((launch | launch >> 8) & ALL_THREADS) | 1U << (launch >> 16) % FF_THREADS);
    *physical_row(machine, FF_EXEC_HI) = defined(0);
}

void registers_clear(machine_t *machine) {
    registers_t *registers = &machine->registers;
    for (uint32_t i = 0; i < PHYSICAL_ROWS + 2 * registers->vreg_rows; i++)
        if (registers->rows[i])
            g_free(registers->rows[i]);
    g_free((void *)registers->rows);
    arrfree(registers->vregs);
}

bool is_scalar(const machine_t *machine, const ff_operand_t *operand) {
    if (operand->kind == FF_OPERAND_VREG)
        return machine->registers.vregs[operand->value].is_scalar;
    ff_register_file_t file = ff_physreg_file((ff_physreg_t)operand->value);
    return file != FF_FILE_VGPR && file != FF_FILE_AGPR;
}

uint32_t dwords_of(const machine_t *machine, const ff_operand_t *operand) {
    if (operand->kind == FF_OPERAND_PHYSREG)
        return ff_physreg_halves((ff_physreg_t)operand->value) / 2;
    return operand->subreg ? (ff_subreg_halves(operand->subreg) + 1) / 2
                           : machine->registers.vregs[operand->value].dwords;
}

static uint32_t vreg_row_index(const machine_t *machine, const ff_operand_t *reg, uint32_t dword) {
    return machine->registers.vregs[reg->value].first_row + ff_subreg_first(reg->subreg) / 2 + dword;
}

ff_value_t *row_of(machine_t *machine, const ff_operand_t *reg, uint32_t dword) {
    if (reg->kind == FF_OPERAND_PHYSREG)
        return physical_row(machine, ff_physreg_dword((ff_physreg_t)reg->value, dword));
    return row_at(machine, vreg_row_index(machine, reg, dword));
}

ff_value_t *phi_row_of(machine_t *machine, const ff_operand_t *reg, uint32_t dword) {
    return row_at(machine, vreg_row_index(machine, reg, dword) + machine->registers.vreg_rows);
}

/* A 16-bit operand is read into the low half of a value, and written from there. */
static bool is_half(const machine_t *machine, const ff_operand_t *reg) {
    return reg->kind == FF_OPERAND_VREG && ff_operand_halves(machine->function, reg) == 1;
}

static ff_value_t swap_halves(ff_value_t value) {
    return (value & 0xffff) << 16 | (value >> 16 & 0xffff) | (value >> 32 & 1) << 33 |
           (value >> 33 & 1) << 32;
}

void write_operand(machine_t *machine, const ff_operand_t *reg, uint32_t dword, uint32_t lane,
                   ff_value_t value) {
    ff_value_t *place = &row_of(machine, reg, dword)[lane];
    if (!is_half(machine, reg))
        *place = value;
    else if (ff_subreg_first(reg->subreg) % 2)
        *place = (*place & LOW_HALF) | swap_halves(value & LOW_HALF);
    else
        *place = (*place & HIGH_HALF) | (value & LOW_HALF);
}

ff_value_t read_operand(machine_t *machine, const ff_operand_t *operand, uint32_t dword, uint32_t lane) {
    if (operand->kind == FF_OPERAND_IMMEDIATE)
        return defined((uint64_t)operand->value >> (dword ? 32 : 0));
    if (operand->kind == FF_OPERAND_OBJECT) {
        if (machine->function->objects[operand->value].stack_id != FF_STACK_DEFAULT)
            fault(machine, "an object of another stack ID is used as memory");
        return defined(machine->frame.objects[operand->value].address);
    }
    if (!ff_operand_is_register(operand) || operand->flags & FF_OPERAND_UNDEF)
        return 0;
    ff_value_t value = row_of(machine, operand, dword)[is_scalar(machine, operand) ? 0 : lane];
    if (!is_half(machine, operand))
        return value;
    return (ff_subreg_first(operand->subreg) % 2 ? swap_halves(value) : value) & LOW_HALF;
}

uint32_t active_lanes(machine_t *machine) {
    ff_value_t exec = *physical_row(machine, FF_EXEC_LO);
    if (!is_defined(exec))
        fault(machine, "exec is undefined");
    return exec & ALL_THREADS;
}

uint32_t lanes_of(machine_t *machine, const ff_operand_t *reg) {
    return is_scalar(machine, reg) ? 1 : active_lanes(machine);
}

void forget(machine_t *machine, const ff_operand_t *reg) {
    size_t lanes = is_scalar(machine, reg) ? 1 : WAVE_LANES;
    for (uint32_t dword = 0; dword < dwords_of(machine, reg); dword++)
        memset(row_of(machine, reg, dword), 0, lanes * sizeof(ff_value_t));
}

/* Sets a flag for each row that the mask preserves. */
static void expand_mask(const ff_function_t *function, const ff_operand_t *mask, bool *preserved) {
    if (mask->kind == FF_OPERAND_CUSTOM_MASK) {
        FF_EACH_IN (reg, function->mask_registers, function->masks[mask->value])
            preserved[row_index(*reg)] = true;
        return;
    }
    bool is_gfx = strstr(function->names[mask->value], "si_gfx");
    for (uint32_t i = 0; i < FILE_ROWS; i++) {
        preserved[row_index(ff_sgprs(i, 1))] =
            ff_sgpr_is_callee_saved(i, is_gfx, function->properties.llvm_version);
        preserved[row_index(ff_vgprs(i, 1))] = ff_vgpr_is_callee_saved(i);
    }
}

void clobber_unpreserved(machine_t *machine, const ff_operand_t *mask) {
    bool preserved[PHYSICAL_ROWS] = {0};
    expand_mask(machine->function, mask, preserved);
    for (uint32_t sgpr = 0; sgpr < SGPRS; sgpr++)
        if (!preserved[row_index(ff_sgprs(sgpr, 1))])
            *physical_row(machine, ff_sgprs(sgpr, 1)) = 0;
    for (uint32_t i = FF_FILE_VGPR * FILE_ROWS; i < (FF_FILE_AGPR + 1) * FILE_ROWS; i++)
        if (!preserved[i] && machine->registers.rows[i])
            memset(machine->registers.rows[i], 0, WAVE_LANES * sizeof(ff_value_t));
}

static bool is_saved_by_frame_lowering(const ff_function_t *function, ff_physreg_t vgpr) {
    FF_EACH (reg, function->spill_vgprs)
        if (*reg == vgpr)
            return true;
    FF_EACH (reg, function->wwm_registers)
        if (*reg == vgpr)
            return true;
    return false;
}

/* One digest of how the callee-saved VGPRs differ from their values at the entry. */
static ff_value_t digest_vgprs(machine_t *machine) {
    uint64_t digest = 0;
    for (uint32_t number = 0; number < FILE_ROWS; number++) {
        ff_physreg_t vgpr = ff_vgprs(number, 1);
        const ff_value_t *row = machine->registers.rows[row_index(vgpr)];
        if (!row || !ff_vgpr_is_callee_saved(number) || is_saved_by_frame_lowering(machine->function, vgpr))
            continue;
        for (uint32_t lane = 0; lane < FF_THREADS; lane++)
            if (row[lane] != entry_value(machine, vgpr, lane))
                digest = ff_mix(digest + vgpr + lane, row[lane]);
    }
    return defined(digest);
}

void record_callee_saved(machine_t *machine) {
    const ff_properties_t *properties = &machine->function->properties;
    if (properties->flags & (FF_FUNCTION_ENTRY | FF_FUNCTION_NAKED))
        return;
    for (uint32_t number = 0; number < SGPRS; number++) {
        if (number == STACK_POINTER || number == FRAME_POINTER ||
            !ff_sgpr_is_callee_saved(number, properties->convention == FF_CONVENTION_GFX,
                                     properties->llvm_version))
            continue;
        /* Saves that are still owed count as made. */
        ff_physreg_t sgpr = ff_sgprs(number, 1);
        const ff_value_t *row = machine->registers.rows[row_index(sgpr)];
        bool is_due = properties->flags & FF_FUNCTION_CALLEE_SAVES_DONE;
        record(machine, is_due && row ? *row : entry_value(machine, sgpr, 0));
    }
    record(machine, digest_vgprs(machine));
}

/* What each instruction does. */
#include "tests/oracle/interpreter/machine.h"
#include "tests/oracle/random.h"

enum {
    MOVE,
    ADD,
    AND,
    AND_NOT,
    OR,
    XOR
};
enum {
    MUBUF,
    SCRATCH,
    FLAT,
    SPILL,
    WHOLE_WAVE_SPILL
};
enum {
    ALWAYS,
    IF_SCC,
    IF_NO_LANES,
    IF_ANY_LANE
};

static ff_value_t source(machine_t *machine, uint32_t position, uint32_t dword, uint32_t lane) {
    return read_operand(machine, operand_at(machine, position), dword, lane);
}

static ff_value_t combine(int operation, ff_value_t a, ff_value_t b) {
    const ff_value_t results[] = {
        [ADD] = a + b, [AND] = a & b, [AND_NOT] = a & ~b, [OR] = a | b, [XOR] = a ^ b};
    return is_defined(a) && is_defined(b) ? defined(results[operation]) : 0;
}

static void do_nothing(G_GNUC_UNUSED machine_t *machine, G_GNUC_UNUSED int variant) {
}

static void do_unknown(machine_t *machine, G_GNUC_UNUSED int variant) {
    fault(machine, "the interpreter does not know the opcode");
}

/* Reads all before it writes: the result may overlap a source in one tuple. */
static void do_arithmetic(machine_t *machine, int operation) {
    const ff_operand_t *result = operand_at(machine, 0);
    uint32_t dwords = dwords_of(machine, result);
    ff_value_t values[FF_MAX_REGISTER_HALVES / 2];
    EACH_LANE (lane, lanes_of(machine, result)) {
        for (uint32_t dword = 0; dword < dwords; dword++) {
            values[dword] = source(machine, 1, dword, lane);
            if (operation != MOVE)
                values[dword] = combine(operation, values[dword], source(machine, 2, dword, lane));
        }
        for (uint32_t dword = 0; dword < dwords; dword++)
            write_operand(machine, result, dword, lane, values[dword]);
    }
}

static void do_reg_sequence(machine_t *machine, G_GNUC_UNUSED int variant) {
    const ff_operand_t *result = operand_at(machine, 0);
    for (uint32_t i = 1; i < machine->instruction->operands.count; i += 2) {
        ff_subreg_t part = (ff_subreg_t)operand_at(machine, i + 1)->value;
        for (uint32_t dword = 0; dword < ff_subreg_halves(part) / 2; dword++)
            EACH_LANE (lane, lanes_of(machine, result))
                row_of(machine, result, ff_subreg_first(part) / 2 + dword)[lane] =
                    source(machine, i, dword, lane);
    }
}

static void do_phi(machine_t *machine, G_GNUC_UNUSED int variant) {
    const ff_operand_t *result = operand_at(machine, 0);
    for (uint32_t dword = 0; dword < dwords_of(machine, result); dword++)
        memcpy(row_of(machine, result, dword), phi_row_of(machine, result, dword),
               FF_THREADS * sizeof(ff_value_t));
}

static void do_implicit_def(machine_t *machine, G_GNUC_UNUSED int variant) {
    const ff_operand_t *reg = operand_at(machine, 0);
    if (machine->function->properties.stage == FF_STAGE_COPIES && reg->kind == FF_OPERAND_VREG)
        forget_halves(machine, reg, ff_named_halves(machine->function, reg));
    else
        forget(machine, reg);
}

static ff_value_t draw(machine_t *machine) {
    return defined(ff_mix(machine->input, ++machine->draws));
}

/* Records every register that the instruction reads. */
static void do_observe(machine_t *machine, G_GNUC_UNUSED int variant) {
    FF_EACH_IN (operand, machine->function->operands, machine->instruction->operands) {
        if (!ff_operand_is_register(operand) || operand->flags & FF_OPERAND_DEF)
            continue;
        for (uint32_t dword = 0; dword < dwords_of(machine, operand); dword++)
            EACH_LANE (lane, lanes_of(machine, operand))
                record(machine, read_operand(machine, operand, dword, lane));
    }
}

/* An instruction whose meaning is of no interest: it shows what it reads, and defines new values. */
static void do_opaque(machine_t *machine, int shows_reads) {
    if (shows_reads)
        do_observe(machine, 0);
    FF_EACH_IN (result, machine->function->operands, machine->instruction->operands)
        for (uint32_t dword = 0; result->flags & FF_OPERAND_DEF && dword < dwords_of(machine, result);
             dword++)
            EACH_LANE (lane, lanes_of(machine, result))
                write_operand(machine, result, dword, lane, draw(machine));
}

/* At the stage `copies` it serves as any instruction with two definitions. Elsewhere it makes a base. */
static void do_add_with_carry(machine_t *machine, G_GNUC_UNUSED int variant) {
    if (machine->function->properties.stage == FF_STAGE_COPIES) {
        do_opaque(machine, true);
        return;
    }
    EACH_LANE (lane, active_lanes(machine))
        write_operand(machine, operand_at(machine, 0), 0, lane,
                      combine(ADD, source(machine, 2, 0, lane), source(machine, 3, 0, lane)));
    forget(machine, operand_at(machine, 1));
}

static void do_scalar_add(machine_t *machine, G_GNUC_UNUSED int variant) {
    do_arithmetic(machine, ADD);
    *physical_row(machine, FF_SCC) = 0;
}

/* Shows the first and the last dword, so that the trace has one length with a location and without. */
static void do_debug_value(machine_t *machine, G_GNUC_UNUSED int variant) {
    const ff_operand_t *reg = operand_at(machine, 0);
    if (machine->function->properties.stage != FF_STAGE_COPIES)
        return;
    EACH_LANE (lane, active_lanes(machine)) {
        for (int is_last = 0; is_last < 2; is_last++) {
            ff_value_t value = FF_NO_LOCATION;
            if (reg->kind == FF_OPERAND_VREG)
                value = source(machine, 0, is_last ? dwords_of(machine, reg) - 1 : 0, lane);
            record(machine, value);
            arrlast(machine->run.trace).is_debug = true;
        }
    }
}

/* A value that steers the wave, and so has to be defined. */
static uint32_t decisive(machine_t *machine, uint32_t position, uint32_t lane) {
    ff_value_t value = source(machine, position, 0, lane);
    if (!is_defined(value))
        fault(machine, "control depends on an undefined value");
    return (uint32_t)value;
}

static void set_result_mask(machine_t *machine, uint32_t mask) {
    const ff_operand_t *result = operand_at(machine, 0);
    for (uint32_t dword = 0; dword < dwords_of(machine, result); dword++)
        *row_of(machine, result, dword) = defined(dword ? 0 : mask);
}

static void set_exec(machine_t *machine, uint32_t mask) {
    *physical_row(machine, FF_EXEC_LO) = defined(mask & ALL_THREADS);
}

static void do_vector_compare(machine_t *machine, G_GNUC_UNUSED int variant) {
    uint32_t mask = 0;
    EACH_LANE (lane, active_lanes(machine))
        mask |= (uint32_t)((int32_t)decisive(machine, 1, lane) > (int32_t)decisive(machine, 2, lane)) << lane;
    machine->run.has_diverged |= mask != 0 && mask != active_lanes(machine);
    set_result_mask(machine, mask);
}

static void do_vector_equal(machine_t *machine, G_GNUC_UNUSED int variant) {
    uint32_t mask = 0;
    EACH_LANE (lane, active_lanes(machine))
        mask |= (uint32_t)(decisive(machine, 1, lane) == decisive(machine, 2, lane)) << lane;
    set_result_mask(machine, mask);
}

static void do_scalar_compare(machine_t *machine, G_GNUC_UNUSED int variant) {
    *physical_row(machine, FF_SCC) =
        defined((int32_t)decisive(machine, 0, 0) > (int32_t)decisive(machine, 1, 0));
}

static void do_branch(machine_t *machine, int condition) {
    const bool is_taken[] = {[ALWAYS] = true,
                             [IF_SCC] = *physical_row(machine, FF_SCC) & 1,
                             [IF_NO_LANES] = active_lanes(machine) == 0,
                             [IF_ANY_LANE] = active_lanes(machine) != 0};
    FF_EACH_IN (operand, machine->function->operands, machine->instruction->operands)
        if (operand->kind == FF_OPERAND_BLOCK && is_taken[condition])
            machine->next_block = (uint32_t)operand->value;
}

static void do_if(machine_t *machine, int is_else) {
    uint32_t lanes = active_lanes(machine);
    uint32_t chosen = decisive(machine, 1, 0);
    set_result_mask(machine, lanes & ~chosen);
    set_exec(machine, is_else ? chosen : lanes & chosen);
    do_branch(machine, IF_NO_LANES);
}

static void do_loop(machine_t *machine, G_GNUC_UNUSED int variant) {
    set_exec(machine, active_lanes(machine) & ~decisive(machine, 0, 0));
    do_branch(machine, IF_ANY_LANE);
}

static void do_end_cf(machine_t *machine, G_GNUC_UNUSED int variant) {
    set_exec(machine, active_lanes(machine) | decisive(machine, 0, 0));
}

static void do_saveexec(machine_t *machine, int operation) {
    uint32_t lanes = active_lanes(machine);
    set_exec(machine, (uint32_t)combine(operation, defined(lanes), defined(decisive(machine, 1, 0))));
    set_result_mask(machine, lanes);
}

static void do_marker(machine_t *machine, int starts) {
    mark_life(machine, (uint32_t)operand_at(machine, 0)->value, starts);
}

static void check_alignment(machine_t *machine, ff_value_t address) {
    FF_EACH_IN (access, machine->function->accesses, machine->instruction->accesses)
        if ((uint32_t)address % ff_access_alignment(access) != 0)
            fault(machine, "an access is less aligned than its memory operand says");
}

static uint32_t offset_position(const machine_t *machine, int form) {
    if (form == MUBUF || form == SCRATCH)
        return ff_immediate_position(machine->function->names[machine->instruction->opcode]);
    return form == FLAT ? 2 : 3;
}

static void check_immediate(machine_t *machine, int form, int64_t immediate) {
    int64_t largest = ff_largest_immediate(machine->function->properties.gpu, form == MUBUF);
    if (immediate > largest || immediate < (form == MUBUF ? 0 : -largest - 1))
        fault(machine, "an immediate does not fit its field");
}

static void do_private_access(machine_t *machine, int form) {
    uint32_t offset = offset_position(machine, form);
    if (form == MUBUF || form == SCRATCH)
        check_immediate(machine, form, operand_at(machine, offset)->value);
    bool has_two_bases = form == SCRATCH && offset == 3;
    bool loads = operand_at(machine, 0)->flags & FF_OPERAND_DEF;
    uint32_t data_position = form == FLAT && !loads;
    const ff_operand_t *data = operand_at(machine, data_position);
    claim_t claim = current_claim(machine);
    EACH_LANE (lane, form == WHOLE_WAVE_SPILL ? ALL_THREADS : active_lanes(machine)) {
        ff_value_t address =
            combine(ADD, source(machine, 1 - data_position, 0, lane), source(machine, offset, 0, lane));
        if (has_two_bases)
            address = combine(ADD, address, source(machine, 2, 0, lane));
        check_alignment(machine, address);
        for (uint32_t dword = 0; dword < dwords_of(machine, data); dword++) {
            if (loads)
                row_of(machine, data, dword)[lane] = load_private(machine, address, lane, claim);
            else
                store_private(machine, address, lane, claim, read_operand(machine, data, dword, lane));
            address = combine(ADD, address, defined(4));
        }
    }
}

static void honour_kill(machine_t *machine, const ff_operand_t *sgpr) {
    if (sgpr->flags & FF_OPERAND_KILLED)
        forget(machine, sgpr);
}

static void do_scalar_spill(machine_t *machine, G_GNUC_UNUSED int variant) {
    const ff_operand_t *reg = operand_at(machine, 0);
    int64_t slot = operand_at(machine, 1)->value;
    const ff_object_t *object = &machine->function->objects[slot];
    if (object->stack_id != FF_STACK_SGPR_SPILL || object->size < 4L * dwords_of(machine, reg)) {
        fault(machine, "an SGPR is spilled to a slot of another stack ID, or to one too small");
        return;
    }
    ff_value_t *contents = machine->frame.objects[slot].scalars;
    for (uint32_t dword = 0; dword < dwords_of(machine, reg); dword++) {
        if (reg->flags & FF_OPERAND_DEF)
            *row_of(machine, reg, dword) = contents[dword];
        else
            contents[dword] = read_operand(machine, reg, dword, 0);
    }
    honour_kill(machine, reg);
}

static void do_lane_access(machine_t *machine, int writes) {
    uint64_t lane = (uint64_t)operand_at(machine, 2)->value;
    const ff_operand_t *result = operand_at(machine, 0);
    if (lane >= machine->function->properties.wave_size) {
        fault(machine, "the wave has no such lane");
    } else if (writes) {
        const ff_operand_t *others = operand_at(machine, 3);
        if (others->flags & FF_OPERAND_UNDEF)
            forget(machine, result);
        else
            memmove(row_of(machine, result, 0), row_of(machine, others, 0), WAVE_LANES * sizeof(ff_value_t));
        row_of(machine, result, 0)[lane] = source(machine, 1, 0, 0);
        honour_kill(machine, operand_at(machine, 1));
    } else {
        *row_of(machine, result, 0) = source(machine, 1, 0, (uint32_t)lane);
    }
}

static void do_lds(machine_t *machine, int writes) {
    EACH_LANE (lane, active_lanes(machine)) {
        if (writes)
            machine->lds[lane] = source(machine, 1, 0, lane);
        else
            row_of(machine, operand_at(machine, 0), 0)[lane] = machine->lds[lane];
    }
}

static void do_call(machine_t *machine, G_GNUC_UNUSED int variant) {
    int64_t callee = operand_at(machine, 2)->value;
    ff_value_t *v0 = physical_row(machine, ff_vgprs(0, 1));
    record(machine, source(machine, 1, 0, 0));
    EACH_LANE (lane, active_lanes(machine)) {
        if (callee == FF_CALLEE_KEEPS_ARGUMENT)
            machine->kept_pointers[lane] = v0[lane];
        if (callee != FF_CALLEE_USES_ARGUMENT && callee != FF_CALLEE_USES_KEPT)
            continue;
        ff_value_t pointer = callee == FF_CALLEE_USES_KEPT ? machine->kept_pointers[lane] : v0[lane];
        record(machine, load_private(machine, pointer, lane, (claim_t){0}));
        store_private(machine, pointer, lane, (claim_t){0}, draw(machine));
    }
    clobber_unpreserved(machine, operand_at(machine, 3));
    forget(machine, operand_at(machine, 0));
    EACH_LANE (lane, active_lanes(machine))
        v0[lane] = draw(machine);
}

static void do_return(machine_t *machine, G_GNUC_UNUSED int variant) {
    /* A rewrite may add implicit uses, to keep what it restored alive. Only the original's are results. */
    const ff_instruction_t *own = machine->instruction;
    ff_instruction_t trimmed = *own;
    trimmed.operands.count =
        MIN(own->operands.count, machine->original->instructions[own->origin].operands.count);
    machine->instruction = &trimmed;
    do_observe(machine, 0);
    machine->instruction = own;
    record_callee_saved(machine);
    machine->run.has_returned = true;
}

/* The first prefix that matches decides. */
static const semantics_t table[] = {
    {"ADJCALLSTACK", do_nothing, 0, false},
    {"BUFFER_", do_private_access, MUBUF, false},
    {"COPY", do_arithmetic, MOVE, false},
    {"DBG_", do_debug_value, 0, false},
    {"DS_READ_B32", do_lds, false, false},
    {"DS_WRITE_B32", do_lds, true, false},
    {"ENTER_STRICT_WWM", do_saveexec, OR, false},
    {"EXIT_STRICT_WWM", do_arithmetic, MOVE, false},
    {"FLAT_", do_private_access, FLAT, false},
    {"GLOBAL_LOAD_", do_opaque, false, false},
    {"IMPLICIT_DEF", do_implicit_def, 0, false},
    {"KILL", do_nothing, 0, false},
    {"LIFETIME_END", do_marker, false, false},
    {"LIFETIME_START", do_marker, true, false},
    {"PHI", do_phi, 0, false},
    {"REG_SEQUENCE", do_reg_sequence, 0, false},
    {"SCRATCH_", do_private_access, SCRATCH, false},
    {"SI_CALL", do_call, 0, false},
    {"SI_ELSE", do_if, true, true},
    {"SI_END_CF", do_end_cf, 0, false},
    {"SI_IF_BREAK", do_arithmetic, OR, false},
    {"SI_IF", do_if, false, true},
    {"SI_LOOP", do_loop, 0, true},
    {"SI_RESTORE_S32_FROM_VGPR", do_lane_access, false, false},
    {"SI_RETURN", do_return, 0, true},
    {"SI_SPILL_S32_TO_VGPR", do_lane_access, true, false},
    {"SI_SPILL_S", do_scalar_spill, 0, false},
    {"SI_SPILL_WWM_", do_private_access, WHOLE_WAVE_SPILL, false},
    {"SI_SPILL_", do_private_access, SPILL, false},
    {"SI_TCRETURN", do_return, 0, true},
    {"S_ADD_I32", do_scalar_add, 0, false},
    {"S_AND_B", do_arithmetic, AND, false},
    {"S_AND_SAVEEXEC_B", do_saveexec, AND, false},
    {"S_ANDN2_B", do_arithmetic, AND_NOT, false},
    {"S_BITSET1_B32", do_opaque, true, false},
    {"S_BRANCH", do_branch, ALWAYS, true},
    {"S_CBRANCH_EXECNZ", do_branch, IF_ANY_LANE, true},
    {"S_CBRANCH_EXECZ", do_branch, IF_NO_LANES, true},
    {"S_CBRANCH_SCC1", do_branch, IF_SCC, true},
    {"S_CMP_GT_I32", do_scalar_compare, 0, false},
    {"S_ENDPGM", do_return, 0, true},
    {"S_LOAD_DWORDX2_IMM_ec", do_opaque, true, false},
    {"S_LOAD_", do_opaque, false, false},
    {"S_MOV_B", do_arithmetic, MOVE, false},
    {"S_NOP", do_observe, 0, false},
    {"S_OR_B", do_arithmetic, OR, false},
    {"S_OR_SAVEEXEC_B", do_saveexec, OR, false},
    {"S_XOR_B", do_arithmetic, XOR, false},
    {"V_ADD_CO_U32", do_add_with_carry, 0, false},
    {"V_ADD_U32", do_arithmetic, ADD, false},
    {"V_CMP_EQ_U32", do_vector_equal, 0, false},
    {"V_CMP_GT_I32", do_vector_compare, 0, false},
    {"V_MAC_F32", do_opaque, true, false},
    {"V_MOV_B", do_arithmetic, MOVE, false},
    {"V_OR_B32", do_arithmetic, OR, false},
    {"V_QSAD_PK_U16_U8", do_opaque, true, false},
    {"V_READFIRSTLANE_B32", do_opaque, true, false},
    {"V_SWAP_B32", do_opaque, true, false},
};

const semantics_t *semantics_of(const char *opcode) {
    static const semantics_t unknown = {"", do_unknown, 0, false};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (opcode[0] == table[i].prefix[0] && g_str_has_prefix(opcode, table[i].prefix))
            return &table[i];
    return &unknown;
}

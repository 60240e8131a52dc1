#include "mir/stage.h"

#include "mir/fields.h"

/* Sets of stages. */
enum {
    LOCALS = 1 << FF_STAGE_LOCALS,
    COPIES = 1 << FF_STAGE_COPIES,
    SGPR_SPILLS = 1 << FF_STAGE_SGPR_SPILLS,
    VGPR_SPILLS = 1 << FF_STAGE_VGPR_SPILLS,
    ANY_STAGE = LOCALS | COPIES | SGPR_SPILLS | VGPR_SPILLS,
};

/* What a function shows. */
enum {
    SSA_INSTRUCTION = 1 << 0,
    SPILL = 1 << 1,
    SGPR_SPILL = 1 << 2,
    VREG = 1 << 3,
    SCALAR_VREG = 1 << 4,
    REDEFINITION = 1 << 5,
    LIVENESS_FLAG = 1 << 6, /* one that instruction selection does not set */
    ASSIGNED = 1 << 7,
    ASSIGNED_VGPR = 1 << 8,
    COPY = 1 << 9,
    DEBUG = 1 << 10,
};

/* What an opcode shows, or a register of a class. */
static uint32_t evidence_of_name(const char *text) {
    static const char *const ssa_opcodes[] = {
        "PHI", "G_PHI", "REG_SEQUENCE", "INSERT_SUBREG", "LIFETIME_START", "LIFETIME_END", NULL};
    static const char *const scalar_classes[] = {"sreg_", "sgpr_", "ccr_sgpr_", "gfx_ccr_sgpr_", NULL};
    ff_span_t name = ff_span_of(text);
    if (ff_span_is_any(name, ssa_opcodes))
        return SSA_INSTRUCTION;
    if (ff_span_starts(name, "SI_SPILL_S") && !g_str_has_suffix(text, "_VGPR"))
        return SPILL | SGPR_SPILL;
    if (ff_span_starts(name, "SI_SPILL_"))
        return SPILL;
    if (ff_span_starts(name, "DBG_"))
        return DEBUG;
    if (ff_span_is(name, "COPY"))
        return COPY;
    return ff_span_starts_any(name, scalar_classes) ? SCALAR_VREG : 0;
}

static uint32_t evidence_of_physreg(const ff_operand_t *operand, bool is_copy) {
    ff_register_file_t file = ff_physreg_file((ff_physreg_t)operand->value);
    if (operand->flags & FF_OPERAND_RENAMABLE)
        return file == FF_FILE_VGPR || file == FF_FILE_AGPR ? ASSIGNED | ASSIGNED_VGPR : ASSIGNED;
    bool is_killed = operand->flags & FF_OPERAND_KILLED;
    return is_killed && (is_copy || operand->flags & FF_OPERAND_IMPLICIT) && file != FF_FILE_SPECIAL
               ? LIVENESS_FLAG
               : 0;
}

static uint32_t gather_evidence(const ff_function_t *function) {
    g_autofree uint32_t *by_name = g_new0(uint32_t, FF_COUNT(function->names) + 1);
    g_autofree bool *is_defined = g_new0(bool, FF_COUNT(function->vregs) + 1);
    for (uint32_t i = 0; i < FF_COUNT(function->names); i++)
        by_name[i] = evidence_of_name(function->names[i]);
    uint32_t evidence = 0;
    FF_EACH (instruction, function->instructions) {
        evidence |= by_name[instruction->opcode];
        if (evidence & SSA_INSTRUCTION)
            break;
        if (by_name[instruction->opcode] & DEBUG)
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands) {
            if (operand->kind == FF_OPERAND_PHYSREG)
                evidence |= evidence_of_physreg(operand, by_name[instruction->opcode] & COPY);
            if (operand->kind != FF_OPERAND_VREG)
                continue;
            evidence |= VREG | by_name[function->vregs[operand->value].class_name];
            if (operand->flags & FF_OPERAND_DEF) {
                evidence |= is_defined[operand->value] || operand->subreg ? REDEFINITION : 0;
                is_defined[operand->value] = true;
            } else if (operand->flags & FF_OPERAND_UNDEF) {
                evidence |= LIVENESS_FLAG;
            }
        }
    }
    FF_EACH (object, function->objects) {
        evidence |= object->type == FF_OBJECT_SPILL_SLOT ? SPILL : 0;
    }
    return evidence;
}

/* Evidence counts in the order of its strength: what contradicts all that came before is ignored. */
static void narrow(uint32_t *stages, bool holds, uint32_t allowed) {
    if (holds && *stages & allowed)
        *stages &= allowed;
}

static uint32_t possible_stages(const ff_source_t *source) {
    const ff_node_t *header = &source->header.root;
    uint32_t evidence = gather_evidence(source->function);
    bool is_ssa = ff_value_is_true(ff_node_string(header, "isSSA"));
    bool has_no_vregs = ff_value_is_true(ff_node_string(header, "noVRegs"));
    /* The first register allocator sets this property, even if it has nothing to assign. */
    bool is_allocating = ff_value_is_true(ff_node_string(header, "tracksDebugUserValues"));
    uint32_t stages = ANY_STAGE;
    narrow(&stages, evidence & SSA_INSTRUCTION, LOCALS);
    narrow(&stages, evidence & VREG, ~VGPR_SPILLS);
    narrow(&stages, evidence & (SPILL | ASSIGNED) || is_allocating, SGPR_SPILLS | VGPR_SPILLS);
    narrow(&stages, evidence & SGPR_SPILL, SGPR_SPILLS);
    narrow(&stages, has_no_vregs || evidence & ASSIGNED_VGPR, VGPR_SPILLS);
    narrow(&stages, evidence & SCALAR_VREG, LOCALS | COPIES);
    narrow(&stages, is_ssa, LOCALS);
    narrow(&stages, evidence & (REDEFINITION | LIVENESS_FLAG) || ff_node_find(header, "isSSA"), ~LOCALS);
    narrow(&stages, source->function->vregs || ff_node_find(header, "noVRegs"), ~VGPR_SPILLS);
    return stages;
}

/* `copies` comes after `locals`, so it is chosen only on evidence that the function has left SSA form. */
static ff_stage_t safest(uint32_t stages) {
    if (stages & VGPR_SPILLS)
        return FF_STAGE_VGPR_SPILLS;
    if (stages & LOCALS)
        return FF_STAGE_LOCALS;
    return stages & COPIES ? FF_STAGE_COPIES : FF_STAGE_SGPR_SPILLS;
}

void ff_recognise_stages(ff_source_t *sources) {
    g_autofree uint32_t *possible = g_new0(uint32_t, FF_COUNT(sources) + 1);
    uint32_t common = ANY_STAGE;
    for (uint32_t i = 0; i < FF_COUNT(sources); i++) {
        possible[i] = sources[i].function ? possible_stages(&sources[i]) : ANY_STAGE;
        common &= possible[i];
    }
    for (uint32_t i = 0; i < FF_COUNT(sources); i++)
        if (sources[i].function)
            sources[i].function->properties.stage = safest(common ? common : possible[i]);
}

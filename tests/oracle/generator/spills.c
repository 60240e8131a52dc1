/* Spill slots of every kind, their saves and their restores. */
#include "tests/oracle/generator/statements.h"

slot_t new_slot(gen_t *gen, slot_kind_t kind, uint32_t dwords) {
    ff_object_t object = {
        .type = FF_OBJECT_SPILL_SLOT,
        .stack_id = kind == SLOT_SCALAR ? FF_STACK_SGPR_SPILL : FF_STACK_DEFAULT,
        .size = 4L * dwords,
        .alignment = kind != SLOT_SCALAR && chance(gen, 15) ? 16 : 4,
    };
    return (slot_t){new_object(&gen->code, object), dwords, kind};
}

static const char *bank_of(gen_t *gen, slot_t slot, ff_operand_t reg) {
    if (slot.kind == SLOT_SCALAR)
        return "S";
    if (slot.kind == SLOT_WHOLE_WAVE)
        return "WWM_V";
    if (gen->has_agprs && chance(gen, 20))
        return "AV";
    return ff_physreg_file((ff_physreg_t)reg.value) == FF_FILE_AGPR ? "A" : "V";
}

void emit_spill(gen_t *gen, slot_t slot, ff_operand_t reg) {
    bool restores = reg.flags & FF_OPERAND_DEF;
    ff_physreg_t stack_pointer = gen->properties->stack_pointer;
    char opcode[40];
    g_snprintf(opcode, sizeof opcode, "SI_SPILL_%s%u_%s", bank_of(gen, slot, reg), 32 * slot.dwords,
               restores ? "RESTORE" : "SAVE");
    if (slot.kind == SLOT_SCALAR)
        EMIT(&gen->code, opcode, reg, frame_index(slot.object), implicit(FF_EXEC), implicit(stack_pointer));
    else
        EMIT(&gen->code, opcode, reg, frame_index(slot.object), phys(stack_pointer), imm(0),
             implicit(FF_EXEC));
    add_access(&gen->code, (ff_access_t){.pointer_kind = FF_POINTER_OBJECT,
                                         .pointer = slot.object,
                                         .size = 4 * slot.dwords,
                                         .base_alignment = gen->code.function->objects[slot.object].alignment,
                                         .address_space = FF_ADDRESS_SPACE_PRIVATE,
                                         .flags = restores ? FF_ACCESS_LOAD : FF_ACCESS_STORE});
}

void emit_lane_write(gen_t *gen, ff_operand_t sgpr, uint32_t lane, uint32_t vgpr) {
    ff_operand_t lanes = phys(ff_vgprs(vgpr, 1));
    EMIT(&gen->code, "SI_SPILL_S32_TO_VGPR", def(lanes), sgpr, imm(lane), lanes);
}

void emit_lane_read(gen_t *gen, ff_operand_t sgpr, uint32_t lane, uint32_t vgpr) {
    EMIT(&gen->code, "SI_RESTORE_S32_FROM_VGPR", def(sgpr), phys(ff_vgprs(vgpr, 1)), imm(lane));
}

typedef enum {
    SAVE,
    RESTORE,
    WRITE_BACK,
} action_t;

/* A VGPR that holds SGPRs in its lanes, as in llc's output. */
static void access_lanes(gen_t *gen, slot_t slot, action_t action) {
    ff_operand_t vgpr = phys(ff_vgprs(WHOLE_WAVE_VGPR, 1));
    if (action == SAVE)
        EMIT(&gen->code, "IMPLICIT_DEF", def(vgpr));
    else
        emit_spill(gen, slot, def(vgpr));
    if (action == WRITE_BACK)
        emit_spill(gen, slot, vgpr);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t lane = (slot.object + 3 * i) % FF_THREADS;
        ff_operand_t sgpr = scalar_temporary(gen, 1);
        if (action == SAVE) {
            load_scalar(gen, sgpr, 1);
            emit_lane_write(gen, sgpr, lane, WHOLE_WAVE_VGPR);
        } else {
            emit_lane_read(gen, sgpr, lane, WHOLE_WAVE_VGPR);
            observe(gen, sgpr);
        }
    }
    if (action == SAVE)
        emit_spill(gen, slot, flagged(vgpr, FF_OPERAND_KILLED));
}

static void access_with(gen_t *gen, slot_t slot, action_t action, ff_operand_t reg) {
    if (action == SAVE)
        (slot.kind == SLOT_SCALAR ? load_scalar : load_vector)(gen, reg, slot.dwords);
    else
        emit_spill(gen, slot, def(reg));
    /* llc marks a restore that a write-back follows. Other marks may be false, and lose the value. */
    if (action != SAVE && slot.kind == SLOT_PER_LANE && g_str_has_prefix(gen->properties->gpu, "gfx12") &&
        chance(gen, action == WRITE_BACK ? 90 : 40))
        arrlast(gen->code.function->accesses).flags |= FF_ACCESS_LAST_USE;
    bool dies_at_save = action != RESTORE && chance(gen, 60);
    if (action != RESTORE)
        emit_spill(gen, slot, flagged(reg, dies_at_save ? FF_OPERAND_KILLED : 0));
    if (!dies_at_save)
        observe(gen, reg);
}

static void access_strictly(gen_t *gen, slot_t slot, action_t action) {
    bool is_wave32 = gen->properties->wave_size == 32;
    ff_operand_t saved = scalar_temporary(gen, is_wave32 ? 1 : 2);
    bool is_lowered = chance(gen, 50);
    const char *enter = is_wave32 ? "S_OR_SAVEEXEC_B32" : "S_OR_SAVEEXEC_B64";
    const char *leave = is_wave32 ? "S_MOV_B32" : "S_MOV_B64";
    EMIT(&gen->code, is_lowered ? enter : "ENTER_STRICT_WWM", def(saved), imm(-1), def(implicit(FF_EXEC)),
         def(implicit(FF_SCC)), implicit(FF_EXEC));
    access_with(gen, slot, action, vector_temporary(gen, slot.dwords));
    EMIT(&gen->code, is_lowered ? leave : "EXIT_STRICT_WWM", def(phys(is_wave32 ? FF_EXEC_LO : FF_EXEC)),
         saved);
}

static void access_slot(gen_t *gen, slot_t slot, action_t action) {
    static const slot_kind_t vector_kinds[] = {SLOT_PER_LANE, SLOT_WHOLE_WAVE, SLOT_STRICT};
    if (slot.kind == SLOT_MIXED)
        slot.kind = FF_PICK(&gen->random, vector_kinds);
    if (slot.kind == SLOT_SCALAR)
        access_with(gen, slot, action, scalar_temporary(gen, slot.dwords));
    else if (slot.kind == SLOT_WHOLE_WAVE)
        access_lanes(gen, slot, action);
    else if (slot.kind == SLOT_STRICT)
        access_strictly(gen, slot, action);
    else if (gen->has_agprs && chance(gen, 25))
        access_with(gen, slot, action, phys(FF_PHYSREG(FF_FILE_AGPR, 0, 2 * slot.dwords)));
    else
        access_with(gen, slot, action, vector_temporary(gen, slot.dwords));
}

static slot_kind_t choose_kind(gen_t *gen) {
    static const slot_kind_t kinds[] = {SLOT_PER_LANE, SLOT_PER_LANE,   SLOT_PER_LANE,   SLOT_PER_LANE,
                                        SLOT_SCALAR,   SLOT_WHOLE_WAVE, SLOT_WHOLE_WAVE, SLOT_STRICT};
    if (gen->properties->stage == FF_STAGE_SGPR_SPILLS)
        return SLOT_SCALAR;
    return chance(gen, gen->disorder) ? SLOT_MIXED : FF_PICK(&gen->random, kinds);
}

static uint32_t choose_width(gen_t *gen, slot_kind_t kind) {
    static const uint32_t narrow[] = {1, 1, 1, 2, 2, 3, 4};
    static const uint32_t wide[] = {1, 5, 8, 16, 16, 32};
    if (kind == SLOT_WHOLE_WAVE || kind == SLOT_MIXED)
        return 1;
    uint32_t dwords = gen->has_wide_spills ? FF_PICK(&gen->random, wide) : FF_PICK(&gen->random, narrow);
    return gen->properties->stage == FF_STAGE_VGPR_SPILLS ? MIN(dwords, 16) : dwords;
}

void gen_spilled_value(gen_t *gen) {
    slot_kind_t kind = choose_kind(gen);
    slot_t slot = new_slot(gen, kind, choose_width(gen, kind));
    arrput(gen->slots, slot);
    if (chance(gen, 3))
        return; /* an unused slot */
    if (!chance(gen, gen->disorder))
        access_slot(gen, slot, SAVE);
    arrput(gen->open_slots, slot);
    gen_body(gen);
    (void)arrpop(gen->open_slots);
    if (chance(gen, 90))
        access_slot(gen, slot, RESTORE);
}

void gen_slot_access(gen_t *gen) {
    static const action_t actions[] = {SAVE, SAVE, RESTORE, RESTORE, WRITE_BACK};
    const slot_t *candidates = chance(gen, 2 * gen->disorder) ? gen->slots : gen->open_slots;
    if (FF_COUNT(candidates) == 0)
        return;
    slot_t slot = FF_PICK_FROM(&gen->random, candidates);
    if (slot.kind == SLOT_PER_LANE && chance(gen, gen->disorder))
        access_directly(gen, slot.object);
    else
        access_slot(gen, slot, FF_PICK(&gen->random, actions));
}

#include "worker/frame/analysis/spills.h"

#include "worker/frame/amdgpu/calls.h"
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/analysis/exec.h"

enum {
    DEEPEST_WEIGHED_LOOP = 10,
    LOOP_WEIGHT_BITS = 3, /* a loop is taken to run 8 times */
};

static bool is_spill(const ff_job_t *job, const ff_instruction_t *instruction) {
    return ff_kind_of(job, instruction) == FF_OP_SAVE || ff_kind_of(job, instruction) == FF_OP_RESTORE;
}

/* False unless the instruction is a save or restore of the usual form, which stays within its slot. */
static bool decode(const ff_job_t *job, const ff_instruction_t *instruction, ff_spill_t *spill) {
    if (!is_spill(job, instruction))
        return false;
    const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
    bool has_offset = opcode->spill_kind != FF_SPILL_SCALAR;
    if (instruction->operands.count <= (has_offset ? FF_SPILL_OFFSET : FF_SPILL_SLOT))
        return false;
    const ff_operand_t *operands = ff_operand_at(job->function, instruction, 0);
    if (!ff_operand_is_register(&operands[FF_SPILL_REGISTER]) ||
        operands[FF_SPILL_SLOT].kind != FF_OPERAND_OBJECT ||
        (has_offset && operands[FF_SPILL_OFFSET].kind != FF_OPERAND_IMMEDIATE))
        return false;
    int64_t offset = has_offset ? operands[FF_SPILL_OFFSET].value : 0;
    spill->slot = (uint32_t)operands[FF_SPILL_SLOT].value;
    spill->offset = (uint32_t)offset;
    spill->bytes = opcode->spill_bytes;
    spill->saves = opcode->kind == FF_OP_SAVE;
    return offset >= 0 && offset <= job->function->objects[spill->slot].size - spill->bytes;
}

/* Every object that the instruction names, other than the `slot` that it saves or restores. */
static void note_other_references(const ff_job_t *job, const ff_instruction_t *instruction, uint32_t slot,
                                  ff_slot_usage_t *usage) {
    static const char reason[] = "something other than a plain save or restore names it";
    for (uint32_t position = 0; position < instruction->operands.count; position++) {
        const ff_operand_t *operand = ff_operand_at(job->function, instruction, position);
        if (operand->kind == FF_OPERAND_OBJECT && (slot == FF_NONE || position != FF_SPILL_SLOT))
            usage[operand->value].obstacle = reason;
    }
    FF_EACH_IN (access, job->function->accesses, instruction->accesses) {
        bool names_object = access->pointer_kind == FF_POINTER_OBJECT;
        if (names_object && access->pointer != slot)
            usage[access->pointer].obstacle = reason;
        bool names_other =
            access->pointer_kind != FF_POINTER_NONE && !(names_object && access->pointer == slot);
        uint32_t claims = FF_ACCESS_INVARIANT | FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS;
        if (slot != FF_NONE && (names_other || (access->flags & claims)))
            usage[slot].obstacle = "a memory operand takes it for something else";
    }
}

uint64_t ff_spill_weight(const ff_job_t *job, const ff_spill_t *spill) {
    return UINT64_C(1) << LOOP_WEIGHT_BITS * MIN(job->cfg.loop_depth[spill->block], DEEPEST_WEIGHED_LOOP);
}

static void note_spill(ff_slot_usage_t *usage, ff_spill_kind_t kind, bool all_lanes_run) {
    if (usage->is_spilled && usage->kind != kind)
        usage->obstacle = "it is spilled both per lane and for the whole wave";
    if (all_lanes_run && kind == FF_SPILL_ACTIVE_LANES)
        usage->obstacle = "it is spilled while waiting lanes are switched on";
    usage->kind = kind;
    usage->is_spilled = true;
}

static void scan_block(const ff_job_t *job, uint32_t block, ff_lanes_t lanes, ff_spills_t *found) {
    const ff_function_t *function = job->function;
    bool may_have_left = false;
    FF_EACH_IN (instruction, function->instructions, function->blocks[block].instructions) {
        const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
        if (opcode->kind == FF_OP_DEBUG)
            continue;
        may_have_left |= opcode->kind == FF_OP_ASM_GOTO;
        ff_spill_t spill = {.instruction = (uint32_t)(instruction - function->instructions), .block = block};
        bool plain = decode(job, instruction, &spill);
        note_other_references(job, instruction, plain ? spill.slot : FF_NONE, found->usage);
        if (plain) {
            note_spill(&found->usage[spill.slot], opcode->spill_kind,
                       ff_bits_has(lanes.whole_wave, spill.instruction));
            if (may_have_left && spill.saves)
                found->usage[spill.slot].obstacle = "inline assembly may jump past one of its saves";
            spill.skips_lanes = spill.saves && opcode->spill_kind == FF_SPILL_ACTIVE_LANES &&
                                ff_bits_has(lanes.skipped, spill.instruction);
            found->spills[found->all.count++] = spill;
        }
    }
}

ff_spills_t ff_find_spills(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    uint32_t most = 0;
    FF_EACH (instruction, function->instructions)
        most += is_spill(job, instruction);
    ff_spills_t found = {
        .spills = FF_NEW(job->arena, ff_spill_t, most),
        .of_block = FF_NEW(job->arena, ff_range_t, arrlenu(function->blocks)),
        .usage = FF_NEW(job->arena, ff_slot_usage_t, arrlenu(function->objects)),
    };
    ff_lanes_t lanes = ff_find_lanes(job);
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        uint32_t first = found.all.count;
        scan_block(job, block, lanes, &found);
        found.of_block[block] = (ff_range_t){first, found.all.count - first};
    }
    return found;
}

bool ff_slot_is_unused(const ff_job_t *job, const ff_spills_t *spills, uint32_t object) {
    const ff_object_t *slot = &job->function->objects[object];
    return slot->type == FF_OBJECT_SPILL_SLOT && ff_object_is_loose(slot) &&
           !(slot->flags & FF_OBJECT_PINNED) && !spills->usage[object].is_spilled &&
           !spills->usage[object].obstacle;
}

bool ff_is_customary_for_spill(const ff_function_t *function, const ff_operand_t *implicit) {
    ff_physreg_t reg = (ff_physreg_t)implicit->value;
    return implicit->kind == FF_OPERAND_PHYSREG && !(implicit->flags & FF_OPERAND_DEF) &&
           (ff_physregs_overlap(reg, FF_EXEC) || reg == function->properties.stack_pointer ||
            reg == ff_sgpr(FF_STACK_POINTER_SGPR));
}

bool ff_spill_stands_alone(const ff_job_t *job, const ff_spill_t *spill) {
    const ff_function_t *function = job->function;
    FF_EACH_IN (operand, function->operands, function->instructions[spill->instruction].operands)
        if ((operand->flags & FF_OPERAND_IMPLICIT) && !ff_is_customary_for_spill(function, operand))
            return false;
    return !ff_is_in_bundle(function, spill->instruction);
}

const ff_operand_t *ff_spilled_register(const ff_job_t *job, const ff_spill_t *spill) {
    return ff_operand_at(job->function, &job->function->instructions[spill->instruction], FF_SPILL_REGISTER);
}

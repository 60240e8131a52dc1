#include "tests/fuzz/mutate_function.h"

#define ANY(array) (&FF_PICK_FROM(random, array))

static const int64_t edges[] = {
    0,
    1,
    2,
    3,
    4,
    -1,
    -4,
    31,
    32,
    63,
    64,
    128,
    255,
    4095,
    4096,
    65535,
    65536,
    1 << 23,
    1 << 30,
    INT32_MAX,
    INT32_MIN,
    UINT32_MAX,
    -(int64_t)UINT32_MAX,
    INT64_MAX,
    INT64_MIN,
};

static const char *const names[] = {
    "COPY",
    "IMPLICIT_DEF",
    "KILL",
    "PHI",
    "REG_SEQUENCE",
    "INSERT_SUBREG",
    "BUNDLE",
    "INLINEASM",
    "DBG_VALUE",
    "DBG_VALUE_LIST",
    "LIFETIME_START",
    "LIFETIME_END",
    "SI_CALL",
    "SI_TCRETURN",
    "SI_RETURN",
    "S_MOV_B32",
    "S_MOV_B64",
    "V_MOV_B32_e32",
    "SI_SPILL_S32_SAVE",
    "SI_SPILL_S1024_SAVE",
    "SI_SPILL_S64_RESTORE",
    "SI_SPILL_S0_SAVE",
    "SI_SPILL_V16_SAVE",
    "SI_SPILL_V1024_RESTORE",
    "SI_SPILL_WWM_V32_SAVE",
    "SI_SPILL_S32_TO_VGPR",
    "SCRATCH_LOAD_DWORD_SADDR",
    "SCRATCH_STORE_DWORDX4_SVS",
    "BUFFER_STORE_DWORD_OFFEN",
    "vgpr_16",
    "vgpr_32",
    "vreg_1",
    "vreg_1024",
    "sreg_32",
    "sreg_64_xexec",
    "sgpr_1024",
    "av_96",
    "vreg_4096",
    "csr_amdgpu",
    "csr_amdgpu_si_gfx",
    "unknown",
};

static const char *const gpus[] = {"",       "gfx600",  "gfx803",  "gfx900",  "gfx90a",
                                   "gfx942", "gfx1010", "gfx1100", "gfx1200", "x"};

/* Near `old`, or at an edge. */
static int64_t number(ff_random_t *random, int64_t old) {
    return ff_chance(random, 50) ? FF_PICK(random, edges)
                                 : (int64_t)((uint64_t)old + ff_below(random, 17) - 8);
}

/* Now and then just past the end. */
static uint32_t index_below(ff_random_t *random, uint32_t count) {
    return count == 0 || ff_chance(random, 2) ? count : ff_below(random, count);
}

static uint32_t bit(ff_random_t *random, uint32_t bits) {
    return 1U << ff_below(random, bits);
}

static uint32_t halves(ff_random_t *random) {
    return ff_chance(random, 70) ? 2 * bit(random, 6) : 1 + ff_below(random, FF_MAX_REGISTER_HALVES);
}

static ff_physreg_t physreg(const ff_function_t *function, ff_random_t *random) {
    static const ff_physreg_t special[] = {FF_NOREG, FF_VCC, FF_EXEC, FF_EXEC_LO, FF_M0, FF_SCC};
    if (ff_chance(random, 20))
        return FF_PICK(random, special);
    if (ff_chance(random, 10))
        return ff_physreg_named(index_below(random, FF_COUNT(function->names)));
    uint32_t file = FF_FILE_SGPR + ff_below(random, 4);
    uint32_t first = 2 * ff_below(random, bit(random, 11));
    return FF_PHYSREG(file, first, halves(random));
}

static ff_subreg_t subreg(ff_random_t *random) {
    if (ff_chance(random, 20))
        return ff_chance(random, 70) ? 0 : FF_SUBREG_NAMED;
    uint32_t first = ff_below(random, bit(random, 7));
    return FF_SUBREG(first, halves(random));
}

static uint32_t name(ff_function_t *function, ff_random_t *random) {
    return ff_chance(random, 50) ? ff_function_intern(function, FF_PICK(random, names))
                                 : index_below(random, FF_COUNT(function->names));
}

static int64_t operand_value(const ff_function_t *function, ff_random_t *random,
                             const ff_operand_t *operand) {
    const uint32_t counts[FF_OPERAND_KIND_COUNT] = {
        [FF_OPERAND_VREG] = FF_COUNT(function->vregs),
        [FF_OPERAND_OBJECT] = FF_COUNT(function->objects),
        [FF_OPERAND_BLOCK] = FF_COUNT(function->blocks),
        [FF_OPERAND_NAMED_MASK] = FF_COUNT(function->names),
        [FF_OPERAND_CUSTOM_MASK] = FF_COUNT(function->masks),
        [FF_OPERAND_SYMBOL] = function->symbol_count,
    };
    switch (operand->kind) {
    case FF_OPERAND_PHYSREG:
        return physreg(function, random);
    case FF_OPERAND_IMMEDIATE:
        return number(random, operand->value);
    case FF_OPERAND_SUBREG:
        return subreg(random);
    default:
        return index_below(random, counts[operand->kind]);
    }
}

/* Drops an element from either end of a run, takes in the next, or moves the run. */
static void change_run(ff_range_t *run, uint32_t pool, ff_random_t *random) {
    uint32_t way = ff_below(random, 4);
    if (way == 0)
        run->first++;
    else if (way == 1)
        run->count = ff_below(random, run->count + 1);
    else if (way == 2)
        run->count++;
    else
        run->first = ff_below(random, pool + 1);
    run->first = MIN(run->first, pool);
    run->count = MIN(run->count, pool - run->first);
}

static void change_operand(ff_function_t *function, ff_random_t *random) {
    if (!FF_COUNT(function->operands))
        return;
    ff_operand_t *operand = ANY(function->operands);
    switch (ff_below(random, ff_operand_is_register(operand) ? 8 : 4)) {
    case 0:
        *operand = *ANY(function->operands);
        break;
    case 1:
        *operand = (ff_operand_t){.kind = ff_below(random, FF_OPERAND_KIND_COUNT)};
        /* fall through */
    case 2:
    case 3:
        operand->value = operand_value(function, random, operand);
        break;
    case 4:
        operand->subreg = subreg(random);
        break;
    case 5:
        operand->tied = ff_below(random, 4);
        break;
    default:
        operand->flags ^= bit(random, 10);
    }
}

static void change_instruction(ff_function_t *function, ff_random_t *random) {
    if (!FF_COUNT(function->instructions))
        return;
    ff_instruction_t *instruction = ANY(function->instructions);
    switch (ff_below(random, 5)) {
    case 0:
        instruction->opcode = name(function, random);
        break;
    case 1:
        instruction->flags ^= bit(random, 4);
        break;
    case 2:
        change_run(&instruction->operands, FF_COUNT(function->operands), random);
        break;
    case 3:
        change_run(&instruction->accesses, FF_COUNT(function->accesses), random);
        break;
    default:
        *instruction = *ANY(function->instructions);
    }
}

static void change_access(ff_function_t *function, ff_random_t *random) {
    if (!FF_COUNT(function->accesses))
        return;
    ff_access_t *access = ANY(function->accesses);
    switch (ff_below(random, 6)) {
    case 0:
        access->offset = number(random, access->offset);
        break;
    case 1:
        access->size = number(random, access->size);
        break;
    case 2:
        access->base_alignment = bit(random, 32);
        break;
    case 3:
        access->address_space = ff_below(random, 8);
        break;
    case 4:
        access->flags ^= bit(random, 8);
        break;
    default:
        access->pointer_kind = index_below(random, FF_POINTER_KIND_COUNT);
        access->pointer = index_below(random, FF_COUNT(function->objects));
    }
}

static void change_object(ff_function_t *function, ff_random_t *random) {
    if (!FF_COUNT(function->objects) || ff_chance(random, 10))
        arrput(function->objects,
               ((ff_object_t){.id = FF_COUNT(function->objects), .alignment = 4, .size = 4}));
    ff_object_t *object = ANY(function->objects);
    switch (ff_below(random, 8)) {
    case 0:
        object->id = number(random, object->id);
        break;
    case 1:
        object->type = index_below(random, FF_OBJECT_TYPE_COUNT);
        break;
    case 2:
        object->stack_id = index_below(random, FF_STACK_ID_COUNT);
        break;
    case 3:
        object->flags ^= bit(random, 7);
        break;
    case 4:
        object->alignment = bit(random, 32);
        break;
    case 5:
        object->offset = number(random, object->offset);
        break;
    default:
        object->size = number(random, object->size);
    }
}

static void change_vreg(ff_function_t *function, ff_random_t *random) {
    if (!FF_COUNT(function->vregs))
        arrput(function->vregs, (ff_vreg_t){0});
    ff_vreg_t *vreg = ANY(function->vregs);
    if (ff_chance(random, 70))
        vreg->class_name = name(function, random);
    else if (ff_chance(random, 50))
        vreg->flags ^= bit(random, 2);
    else
        vreg->preferred = physreg(function, random);
}

/* Only the counts of the blocks' instructions are encoded, so their starts need no update. */
static void change_block(ff_function_t *function, ff_random_t *random) {
    if (!FF_COUNT(function->blocks) || ff_chance(random, 10))
        arrput(function->blocks, (ff_block_t){.number = FF_COUNT(function->blocks)});
    ff_block_t *block = ANY(function->blocks);
    switch (ff_below(random, 5)) {
    case 0:
        change_run(&block->successors, FF_COUNT(function->successors), random);
        break;
    case 1:
        block->successors = (ff_range_t){FF_COUNT(function->successors), ff_below(random, 4)};
        for (uint32_t i = 0; i < block->successors.count; i++)
            arrput(function->successors, index_below(random, FF_COUNT(function->blocks)));
        break;
    case 2:
        block->live_ins = (ff_range_t){FF_COUNT(function->live_ins), 1};
        arrput(function->live_ins, (ff_live_in_t){.reg = physreg(function, random)});
        arrlast(function->live_ins).lane_mask = number(random, 0);
        break;
    case 3: {
        uint32_t moved = ff_below(random, block->instructions.count + 1);
        block->instructions.count -= moved;
        ANY(function->blocks)->instructions.count += moved;
        break;
    }
    default: {
        uint32_t dropped = arrpop(function->blocks).instructions.count;
        uint32_t count = FF_COUNT(function->instructions);
        arrsetlen(function->instructions, count - MIN(dropped, count));
        FF_EACH (successor, function->successors)
            *successor = *successor < FF_COUNT(function->blocks) ? *successor : 0;
    }
    }
}

static void change_reserved_register(ff_function_t *function, ff_random_t *random) {
    ff_properties_t *properties = &function->properties;
    ff_physreg_t *const places[] = {&properties->scratch_resource, &properties->stack_pointer,
                                    &properties->frame_pointer, &properties->exec_copy,
                                    &properties->long_branch};
    ff_physreg_t reg = physreg(function, random);
    switch (ff_below(random, 5)) {
    case 0:
        arrput(function->spill_vgprs, reg);
        break;
    case 1:
        arrput(function->wwm_registers, reg);
        break;
    case 2:
        arrput(function->masks, ((ff_range_t){0, FF_COUNT(function->mask_registers) + 1}));
        arrput(function->mask_registers, reg);
        break;
    default:
        *FF_PICK(random, places) = reg;
    }
}

static void change_property(ff_function_t *function, ff_random_t *random) {
    ff_properties_t *properties = &function->properties;
    switch (ff_below(random, 10)) {
    case 0:
        properties->stage = index_below(random, FF_STAGE_COUNT);
        break;
    case 1:
        properties->llvm_version = number(random, properties->llvm_version);
        break;
    case 2:
        g_strlcpy(properties->gpu, FF_PICK(random, gpus), sizeof properties->gpu);
        break;
    case 3:
        properties->wave_size = 32 * index_below(random, 3);
        break;
    case 4:
        properties->convention = index_below(random, FF_CONVENTION_COUNT);
        break;
    case 5:
        properties->max_alignment = bit(random, 32);
        break;
    case 6:
        properties->save_block = index_below(random, FF_COUNT(function->blocks) + 1);
        properties->restore_block = index_below(random, FF_COUNT(function->blocks) + 1);
        break;
    case 7:
        properties->vgpr_limit = number(random, properties->vgpr_limit);
        break;
    default:
        properties->flags ^= bit(random, 8);
    }
}

void ff_mutate_function(ff_function_t *function, ff_random_t *random) {
    static void (*const changes[])(ff_function_t *, ff_random_t *) = {
        change_operand,     change_operand, change_operand,  change_instruction,
        change_instruction, change_access,  change_object,   change_object,
        change_vreg,        change_block,   change_property, change_reserved_register,
    };
    FF_PICK(random, changes)(function, random);
}

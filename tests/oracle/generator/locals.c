/* Locals: their lives, their addresses and their accesses. */
#include "tests/oracle/generator/statements.h"

enum {
    ADDRESS_SPACE_LDS = 3,
};

typedef struct {
    ff_operand_t base; /* a frame index or a vector register */
    uint32_t locals;   /* a bit for each local that it may point into; 0 for any other object */
    uint32_t offset;   /* from the object's start */
    uint32_t dwords;   /* that can be reached from there */
    uint32_t alignment;
    bool is_flat;
} pointer_t;

static pointer_t pointer_to(const gen_t *gen, uint32_t index) {
    const ff_object_t *object = &gen->code.function->objects[index];
    bool has_ir_value = object->type == FF_OBJECT_LOCAL && !(object->flags & FF_OBJECT_FIXED);
    return (pointer_t){.base = frame_index(index),
                       .locals = has_ir_value ? 1U << index : 0,
                       .dwords = (uint32_t)object->size / 4,
                       .alignment = object->alignment};
}

static pointer_t in_register(gen_t *gen, pointer_t pointer) {
    ff_operand_t reg = vector_temporary(gen, 1);
    uint32_t step = below(gen, pointer.dwords);
    if (step == 0 || chance(gen, 50)) {
        EMIT(&gen->code, "V_MOV_B32_e32", def(reg), pointer.base, implicit(FF_EXEC));
    } else {
        /* Instruction selection turns an addition into an `or` where the alignment allows it. */
        bool can_or = pointer.offset == 0 && 4 * step < pointer.alignment;
        EMIT(&gen->code, can_or ? "V_OR_B32_e32" : "V_ADD_U32_e32", def(reg), imm(4L * step), pointer.base,
             implicit(FF_EXEC));
        pointer.offset += 4 * step;
        pointer.dwords -= step;
    }
    pointer.base = reg;
    return pointer;
}

static pointer_t cast_to_flat(gen_t *gen, pointer_t pointer) {
    ff_operand_t aperture = vector_temporary(gen, 1);
    ff_operand_t flat = vector_temporary(gen, 2);
    EMIT(&gen->code, "V_MOV_B32_e32", def(aperture), imm(1), implicit(FF_EXEC));
    EMIT(&gen->code, "REG_SEQUENCE", def(flat), pointer.base, operand_of(FF_OPERAND_SUBREG, FF_SUBREG(0, 2)),
         aperture, operand_of(FF_OPERAND_SUBREG, FF_SUBREG(2, 2)));
    pointer.base = flat;
    pointer.is_flat = true;
    return pointer;
}

static ff_access_t describe_access(gen_t *gen, pointer_t pointer, uint32_t offset, uint32_t dwords) {
    static const uint16_t tags[] = {0, FF_ACCESS_TBAA, FF_ACCESS_TBAA,
                                    FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS};
    ff_access_t access = {.offset = pointer.offset + offset,
                          .size = 4 * dwords,
                          .base_alignment = pointer.alignment,
                          .address_space =
                              pointer.is_flat ? FF_ADDRESS_SPACE_FLAT : FF_ADDRESS_SPACE_PRIVATE};
    if (pointer.base.kind == FF_OPERAND_OBJECT && (!pointer.locals || chance(gen, 20))) {
        access.pointer_kind = FF_POINTER_OBJECT;
        access.pointer = (uint32_t)pointer.base.value;
    } else if (chance(gen, 90)) {
        access.pointer_kind = FF_POINTER_VALUE;
        access.pointer = pointer.locals;
        access.flags = FF_PICK(&gen->random, tags);
    }
    return access;
}

static bool can_add_two_bases(const gen_t *gen) {
    return is_ssa(gen) && gen->has_flat_scratch && !g_str_has_prefix(gen->properties->gpu, "gfx10");
}

/* A load if `data` is a definition. */
static void emit_access(gen_t *gen, pointer_t pointer, ff_operand_t data, uint32_t offset, uint32_t dwords) {
    builder_t *code = &gen->code;
    bool loads = data.flags & FF_OPERAND_DEF;
    const char *action = loads ? "LOAD" : "STORE";
    char opcode[48];
    if (pointer.is_flat) {
        g_snprintf(opcode, sizeof opcode, "FLAT_%s_%s", action, dword_suffix(dwords));
        EMIT(code, opcode, loads ? data : pointer.base, loads ? pointer.base : data, imm(offset), imm(0));
    } else if (can_add_two_bases(gen) && pointer.base.kind == FF_OPERAND_OBJECT && chance(gen, 25)) {
        ff_operand_t index = vector_temporary(gen, 1);
        uint32_t indexed = 4 * below(gen, offset / 4 + 1);
        EMIT(code, "V_MOV_B32_e32", def(index), imm(indexed), implicit(FF_EXEC));
        g_snprintf(opcode, sizeof opcode, "SCRATCH_%s_%s_SVS", action, dword_suffix(dwords));
        EMIT(code, opcode, data, index, pointer.base, imm(offset - indexed), imm(0));
    } else if (gen->has_flat_scratch) {
        g_snprintf(opcode, sizeof opcode, "SCRATCH_%s_%s%s", action, dword_suffix(dwords),
                   pointer.base.kind == FF_OPERAND_OBJECT ? "_SADDR" : "");
        EMIT(code, opcode, data, pointer.base, imm(offset), imm(0));
    } else {
        g_snprintf(opcode, sizeof opcode, "BUFFER_%s_%s_OFFEN", action, dword_suffix(dwords));
        EMIT(code, opcode, data, pointer.base, phys(gen->properties->scratch_resource), imm(0), imm(offset),
             imm(0), imm(0));
    }
    add_operand(code, implicit(FF_EXEC));
    ff_access_t access = describe_access(gen, pointer, offset, dwords);
    access.flags |= loads ? FF_ACCESS_LOAD : FF_ACCESS_STORE;
    add_access(code, access);
}

/* Most accesses are at the start, or as far from it as an immediate goes, so that loads find what stores
 * left. */
static uint32_t choose_dword(gen_t *gen, pointer_t pointer) {
    int64_t largest = ff_largest_immediate(gen->properties->gpu, !gen->has_flat_scratch);
    uint32_t reachable = MIN(pointer.dwords, (uint32_t)largest / 4 + 1);
    if (gen->has_large_locals && chance(gen, 40))
        return reachable - 1;
    return chance(gen, 75) ? 0 : below(gen, reachable);
}

static void access_through(gen_t *gen, pointer_t pointer, bool loads) {
    uint32_t first = choose_dword(gen, pointer);
    uint32_t dwords = 1 + below(gen, MIN(4, pointer.dwords - first));
    ff_operand_t data = vector_temporary(gen, dwords);
    if (!loads)
        load_vector(gen, data, dwords);
    emit_access(gen, pointer, loads ? def(data) : data, 4 * first, dwords);
    if (loads)
        observe(gen, data);
}

void access_directly(gen_t *gen, uint32_t object) {
    access_through(gen, pointer_to(gen, object), chance(gen, 50));
}

/* The local must be in use. */
static void access_somehow(gen_t *gen, uint32_t local, bool loads) {
    pointer_t pointer = pointer_to(gen, local);
    if (gen->locals[local].hoisted.kind == FF_OPERAND_VREG && chance(gen, 80))
        pointer.base = gen->locals[local].hoisted;
    else if (gen->properties->stage != FF_STAGE_VGPR_SPILLS && pointer.locals && chance(gen, 35))
        pointer = in_register(gen, pointer);
    if (is_ssa(gen) && pointer.base.kind == FF_OPERAND_VREG && chance(gen, 20))
        pointer = cast_to_flat(gen, pointer);
    access_through(gen, pointer, loads);
}

static void declare_local(gen_t *gen, ff_object_t object, local_style_t style) {
    local_t local = {.style = style, .is_open = style == LOCAL_UNMARKED, .hoisted = imm(0)};
    uint32_t index = new_object(&gen->code, object);
    if (style == LOCAL_SCOPED && chance(gen, 15)) {
        local.hoisted = vector_temporary(gen, 1);
        EMIT(&gen->code, "V_MOV_B32_e32", def(local.hoisted), frame_index(index), implicit(FF_EXEC));
    }
    arrput(gen->locals, local);
}

static local_style_t choose_style(gen_t *gen) {
    if (!is_ssa(gen) || chance(gen, 10))
        return LOCAL_UNMARKED;
    return chance(gen, 2 * gen->disorder) ? LOCAL_WILD : LOCAL_SCOPED;
}

void declare_locals(gen_t *gen) {
    if (!(gen->properties->flags & FF_FUNCTION_ENTRY) && chance(gen, 20))
        declare_local(gen, (ff_object_t){.flags = FF_OBJECT_FIXED, .size = 8, .offset = 4, .alignment = 4},
                      LOCAL_UNMARKED);
    if (is_ssa(gen) && chance(gen, 40)) {
        gen->holder = FF_COUNT(gen->locals);
        declare_local(gen, (ff_object_t){.size = 4, .alignment = 4}, LOCAL_RESERVED);
    }
    bool has_offsets = !is_ssa(gen) && chance(gen, 60);
    int64_t end = 0;
    for (uint32_t count = is_ssa(gen) ? 2 + below(gen, FF_MAX_LOCALS - 3) : below(gen, 3); count > 0;
         count--) {
        ff_object_t object = {.size = 4 + 4L * below(gen, 12)};
        if (gen->has_large_locals && chance(gen, 60))
            object.size += 2048L * (1 + below(gen, 2)) - 24;
        object.alignment = chance(gen, 10) ? 32 : 4U << below(gen, 3);
        if (has_offsets) {
            object.flags = FF_OBJECT_LOCAL_OFFSET;
            object.offset = (end + object.alignment - 1) / object.alignment * object.alignment;
            end = object.offset + object.size;
        }
        declare_local(gen, object, choose_style(gen));
    }
    if (chance(gen, 3))
        new_object(&gen->code, (ff_object_t){.type = FF_OBJECT_VARIABLE_SIZED, .alignment = 1});
}

static bool is_in_use(const local_t *local) {
    return local->is_open;
}

static bool is_closed(const local_t *local) {
    return local->style == LOCAL_SCOPED && !local->is_open;
}

static bool is_fresh(const local_t *local) {
    return is_closed(local) && local->scopes == 0;
}

static bool is_wild(const local_t *local) {
    return local->style == LOCAL_WILD;
}

static uint32_t pick_local(gen_t *gen, bool (*suits)(const local_t *local)) {
    uint32_t picked = FF_NONE;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < FF_COUNT(gen->locals); i++)
        if (suits(&gen->locals[i]) && below(gen, ++seen) == 0)
            picked = i;
    return picked;
}

static void emit_marker(gen_t *gen, uint32_t local, bool starts) {
    EMIT(&gen->code, starts ? "LIFETIME_START" : "LIFETIME_END", frame_index(local));
}

/* FF_NONE if there is no local to open. */
static uint32_t open_scope(gen_t *gen) {
    uint32_t local = pick_local(gen, is_fresh);
    if (local == FF_NONE && chance(gen, 30))
        local = pick_local(gen, is_closed);
    if (local == FF_NONE)
        return FF_NONE;
    gen->locals[local].is_open = true;
    gen->locals[local].scopes++;
    emit_marker(gen, local, true);
    return local;
}

static void close_scope(gen_t *gen, uint32_t local) {
    if (local == FF_NONE)
        return;
    gen->locals[local].is_open = false;
    if (!chance(gen, gen->disorder))
        emit_marker(gen, local, false);
}

void gen_scope(gen_t *gen) {
    uint32_t local = open_scope(gen);
    if (local == FF_NONE)
        return;
    if (chance(gen, 30))
        gen_body(gen);
    access_somehow(gen, local, chance(gen, 10));
    gen_body(gen);
    if (chance(gen, 85))
        access_somehow(gen, local, true);
    close_scope(gen, local);
}

void gen_local_access(gen_t *gen) {
    uint32_t stray = pick_local(gen, chance(gen, gen->disorder) ? is_closed : is_wild);
    uint32_t local = pick_local(gen, is_in_use);
    if (stray != FF_NONE && chance(gen, 60))
        access_directly(gen, stray);
    else if (local != FF_NONE)
        access_somehow(gen, local, chance(gen, 50));
}

void gen_stray_marker(gen_t *gen) {
    uint32_t wild = pick_local(gen, is_wild);
    uint32_t open = pick_local(gen, is_in_use);
    if (wild != FF_NONE) {
        bool starts = chance(gen, 60);
        emit_marker(gen, wild, starts);
        if (starts)
            access_through(gen, pointer_to(gen, wild), false);
    } else if (open != FF_NONE && pointer_to(gen, open).locals && chance(gen, 2 * gen->disorder)) {
        /* A second start, or an end with no start at all. Neither ends a life. */
        emit_marker(gen, open, gen->locals[open].style == LOCAL_SCOPED);
    }
}

/* One dword of LDS for each thread, at an address of no interest. */
static void access_lds(gen_t *gen, ff_operand_t data) {
    bool loads = data.flags & FF_OPERAND_DEF;
    ff_operand_t address = flagged(phys(ff_vgprs(2, 1)), FF_OPERAND_UNDEF);
    EMIT(&gen->code, loads ? "DS_READ_B32" : "DS_WRITE_B32", loads ? data : address, loads ? address : data,
         imm(0), imm(0), implicit(FF_M0), implicit(FF_EXEC));
    add_access(&gen->code, (ff_access_t){.size = 4,
                                         .base_alignment = 4,
                                         .address_space = ADDRESS_SPACE_LDS,
                                         .flags = loads ? FF_ACCESS_LOAD : FF_ACCESS_STORE});
}

static void escape_through_memory(gen_t *gen, pointer_t pointer) {
    ff_operand_t reloaded = vector_temporary(gen, 1);
    if (gen->holder == FF_NONE) {
        access_lds(gen, pointer.base);
        gen_body(gen);
        access_lds(gen, def(reloaded));
    } else {
        emit_marker(gen, gen->holder, true);
        emit_access(gen, pointer_to(gen, gen->holder), pointer.base, 0, 1);
        gen_body(gen);
        emit_access(gen, pointer_to(gen, gen->holder), def(reloaded), 0, 1);
        emit_marker(gen, gen->holder, false);
    }
    pointer.base = reloaded;
    access_through(gen, pointer, chance(gen, 50));
    access_through(gen, pointer, true);
}

/* The address leaves the registers, and is used later by code that does not name the local. */
void gen_escape(gen_t *gen) {
    uint32_t local = pick_local(gen, is_in_use);
    if (local == FF_NONE || gen->has_escaped || !pointer_to(gen, local).locals)
        return;
    pointer_t pointer = in_register(gen, pointer_to(gen, local));
    gen->has_escaped = true;
    if (!gen->makes_calls || chance(gen, 40)) {
        escape_through_memory(gen, pointer);
    } else {
        emit_call(gen, FF_CALLEE_USES_ARGUMENT, pointer.base);
        emit_call(gen, FF_CALLEE_KEEPS_ARGUMENT, pointer.base);
        gen_body(gen);
        emit_call(gen, FF_CALLEE_USES_KEPT, imm(0));
    }
    gen->has_escaped = false;
}

static ff_operand_t address_of(gen_t *gen, uint32_t local) {
    ff_operand_t address = vector_temporary(gen, 1);
    EMIT(&gen->code, "V_MOV_B32_e32", def(address), frame_index(local), implicit(FF_EXEC));
    return address;
}

static ff_operand_t fill_and_point_at(gen_t *gen, uint32_t local) {
    ff_operand_t address = address_of(gen, local);
    access_through(gen, pointer_to(gen, local), false);
    return address;
}

/* Two locals of one scope are each first named in one arm, and a pointer to either is used after the join. */
void gen_either_local(gen_t *gen) {
    uint32_t pair[2];
    pair[0] = open_scope(gen);
    pair[1] = open_scope(gen);
    if (pair[0] != FF_NONE && pair[1] != FF_NONE) {
        pointer_t a = pointer_to(gen, pair[0]);
        pointer_t b = pointer_to(gen, pair[1]);
        pointer_t either = {.base = branch_either_way(gen, fill_and_point_at, pair),
                            .locals = a.locals | b.locals,
                            .dwords = MIN(a.dwords, b.dwords),
                            .alignment = MIN(a.alignment, b.alignment)};
        gen_body(gen);
        access_through(gen, either, true);
    }
    close_scope(gen, pair[1]);
    close_scope(gen, pair[0]);
}

static ff_operand_t start_and_fill(gen_t *gen, uint32_t local) {
    emit_marker(gen, local, true);
    access_through(gen, pointer_to(gen, local), false);
    return imm(0);
}

/* Each arm starts its own local, and both are accessed after the join, where either may be dead. */
void gen_either_life(gen_t *gen) {
    uint32_t pair[2];
    pair[0] = pick_local(gen, is_closed);
    pair[1] = pick_local(gen, is_closed);
    if (gen->disorder == 0 || pair[0] == pair[1])
        return;
    branch_either_way(gen, start_and_fill, pair);
    access_directly(gen, pair[below(gen, 2)]);
    for (size_t i = 0; i < G_N_ELEMENTS(pair); i++) {
        access_through(gen, pointer_to(gen, pair[i]), true);
        emit_marker(gen, pair[i], false);
    }
}

/* Each turn uses the local through the address that the turn before it took, and only then names it. */
static ff_operand_t use_carried_address(gen_t *gen, uint32_t local) {
    carried_t carried = gen->carried;
    pointer_t a = pointer_to(gen, carried.first_local);
    pointer_t b = pointer_to(gen, local);
    pointer_t either = {.base = vector_temporary(gen, 1),
                        .locals = a.locals | b.locals,
                        .dwords = 1,
                        .alignment = MIN(a.alignment, b.alignment)};
    uint32_t phi = FF_COUNT(gen->code.function->operands);
    if (!carried.is_in_memory)
        EMIT(&gen->code, "PHI", def(either.base), carried.first, target(carried.preheader), imm(0), imm(0));
    emit_marker(gen, local, true);
    if (carried.is_in_memory)
        access_lds(gen, def(either.base));
    access_through(gen, either, false);
    gen_scope(gen);
    access_through(gen, either, true);
    ff_operand_t next = address_of(gen, local);
    if (carried.is_in_memory) {
        access_lds(gen, next);
    } else {
        gen->code.function->operands[phi + 3] = next;
        gen->code.function->operands[phi + 4] = target(gen->code.label);
    }
    emit_marker(gen, local, false);
    return imm(0);
}

void gen_carried_address(gen_t *gen) {
    uint32_t first = open_scope(gen);
    uint32_t local = pick_local(gen, is_fresh);
    if (first != FF_NONE && local != FF_NONE) {
        bool is_in_memory = !gen->has_escaped && chance(gen, 50);
        gen->carried = (carried_t){first, address_of(gen, first), gen->code.label, is_in_memory};
        if (is_in_memory)
            access_lds(gen, gen->carried.first);
        gen->has_escaped |= is_in_memory;
        gen->locals[local].style = LOCAL_RESERVED;
        loop_either_way(gen, use_carried_address, local);
        gen->has_escaped &= !is_in_memory;
    }
    close_scope(gen, first);
}

/* Two locals of one scope are used in turn, so that only their addresses keep them apart. */
void gen_compared_addresses(gen_t *gen) {
    uint32_t pair[2];
    pair[0] = open_scope(gen);
    pair[1] = open_scope(gen);
    if (pair[0] != FF_NONE && pair[1] != FF_NONE) {
        ff_operand_t addresses[2];
        for (size_t i = 0; i < G_N_ELEMENTS(pair); i++) {
            addresses[i] = fill_and_point_at(gen, pair[i]);
            access_through(gen, pointer_to(gen, pair[i]), true);
        }
        if (!gen->has_escaped && chance(gen, 40)) {
            access_lds(gen, addresses[1]);
            addresses[1] = vector_temporary(gen, 1);
            access_lds(gen, def(addresses[1]));
        }
        ff_operand_t equal = scalar_temporary(gen, gen->properties->wave_size / 32);
        EMIT(&gen->code, "V_CMP_EQ_U32_e64", def(equal), addresses[0], addresses[1], implicit(FF_EXEC));
        observe(gen, equal);
    }
    close_scope(gen, pair[1]);
    close_scope(gen, pair[0]);
}

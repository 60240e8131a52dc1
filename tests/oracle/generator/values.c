/* Where values come from, and where they are seen. */
#include "tests/oracle/generator/statements.h"

enum {
    ADDRESS_SPACE_GLOBAL = 1,
};

ff_operand_t scalar_temporary(gen_t *gen, uint32_t dwords) {
    if (has_virtual_sgprs(gen))
        return new_vreg(&gen->code, dwords == 1 ? "sreg_32" : "sreg_64");
    /* Once the callee-saved registers have been saved, no further one may change. */
    bool is_high = gen->properties->convention == FF_CONVENTION_GFX;
    uint32_t room = 24;
    if (gen->properties->stage == FF_STAGE_SGPR_SPILLS && (dwords > room || chance(gen, 30))) {
        is_high = true;
        room = 44;
    } else if (gen->properties->stage == FF_STAGE_SGPR_SPILLS && chance(gen, 20)) {
        is_high = false;
    }
    uint32_t alignment = dwords > 2 ? 4 : dwords;
    uint32_t first = (is_high ? 36 : 4) + below(gen, room - dwords + 1) / alignment * alignment;
    return phys(ff_sgprs(first, dwords));
}

ff_operand_t vector_temporary(gen_t *gen, uint32_t dwords) {
    static const char *const classes[] = {"vgpr_32", "vreg_64", "vreg_96", "vreg_128"};
    if (gen->properties->stage == FF_STAGE_VGPR_SPILLS)
        return phys(ff_vgprs(4 + (below(gen, 33 - dwords) & ~1U), dwords));
    g_assert(dwords >= 1 && dwords <= G_N_ELEMENTS(classes));
    return new_vreg(&gen->code, classes[dwords - 1]);
}

const char *dword_suffix(uint32_t dwords) {
    static const char *const suffixes[] = {
        [0] = "SHORT_D16_t16", [1] = "DWORD",   [2] = "DWORDX2",  [3] = "DWORDX3",
        [4] = "DWORDX4",       [8] = "DWORDX8", [16] = "DWORDX16"};
    return suffixes[dwords];
}

/* Fills `reg` from global memory, whose address is of no interest. A physical tuple is loaded in pieces,
 * of which some may stay undefined. A 16-bit register has no dwords. */
static void load(gen_t *gen, ff_operand_t reg, uint32_t dwords, bool is_scalar) {
    for (uint32_t done = 0, width = 0; done < MAX(dwords, 1); done += MAX(width, 1)) {
        ff_operand_t piece = reg;
        width = dwords;
        if (reg.kind == FF_OPERAND_PHYSREG) {
            ff_physreg_t tuple = (ff_physreg_t)reg.value;
            width = MIN(1U << (g_bit_storage(dwords - done) - 1), is_scalar ? 16 : 4);
            piece = phys(FF_PHYSREG(ff_physreg_file(tuple), ff_physreg_first(tuple) + 2 * done, 2 * width));
        }
        if (done > 0 && chance(gen, 20)) {
            EMIT(&gen->code, "IMPLICIT_DEF", def(piece));
            continue;
        }
        char opcode[32];
        g_snprintf(opcode, sizeof opcode, is_scalar ? "S_LOAD_%s_IMM" : "GLOBAL_LOAD_%s",
                   dword_suffix(width));
        ff_operand_t address = phys(is_scalar ? ff_sgprs(4, 2) : ff_vgprs(2, 2));
        EMIT(&gen->code, opcode, def(piece), flagged(address, FF_OPERAND_UNDEF), imm(0), imm(0));
        if (!is_scalar)
            add_operand(&gen->code, implicit(FF_EXEC));
        add_access(&gen->code, (ff_access_t){.size = MAX(4 * width, 2),
                                             .base_alignment = 4,
                                             .address_space = ADDRESS_SPACE_GLOBAL,
                                             .flags = FF_ACCESS_LOAD | FF_ACCESS_VOLATILE});
    }
}

void load_scalar(gen_t *gen, ff_operand_t reg, uint32_t dwords) {
    load(gen, reg, dwords, true);
}

void load_vector(gen_t *gen, ff_operand_t reg, uint32_t dwords) {
    load(gen, reg, dwords, false);
}

void observe(gen_t *gen, ff_operand_t reg) {
    EMIT(&gen->code, "S_NOP", imm(0), flagged(reg, FF_OPERAND_IMPLICIT), implicit(FF_EXEC));
}

void gen_debug_value(gen_t *gen) {
    ff_operand_t metadata = operand_of(FF_OPERAND_SYMBOL, FF_SYMBOL_METADATA);
    uint32_t objects = FF_COUNT(gen->code.function->objects);
    if (objects == 0)
        return;
    uint32_t object = below(gen, objects);
    EMIT(&gen->code, "DBG_VALUE", frame_index(object), imm(0), metadata, metadata);
}

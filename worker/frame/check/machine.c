#include "worker/frame/check/machine.h"

static const struct {
    const char *name;
    ff_effect_t effect;
} effects[] = {
    {"LIFETIME_START", FF_DOES_LIFETIME_START},
    {"LIFETIME_END", FF_DOES_LIFETIME_END},
    {"SI_SPILL_S32_TO_VGPR", FF_DOES_LANE_WRITE},
    {"SI_RESTORE_S32_FROM_VGPR", FF_DOES_LANE_READ},
    {"IMPLICIT_DEF", FF_DOES_IMPLICIT_DEF},
    {"COPY", FF_DOES_COPY},
    {"KILL", FF_DOES_KILL},
    {"ENTER_STRICT_WWM", FF_DOES_ENTER_STRICT},
    {"ENTER_STRICT_WQM", FF_DOES_ENTER_STRICT},
    {"EXIT_STRICT_WWM", FF_DOES_EXIT_STRICT},
    {"EXIT_STRICT_WQM", FF_DOES_EXIT_STRICT},
    {"SI_RETURN", FF_DOES_RETURN},
    {"S_SETPC_B64_return", FF_DOES_RETURN},
    {"SI_WHOLE_WAVE_FUNC_RETURN", FF_DOES_RETURN},
};

static const struct {
    const char *name;
    ff_meaning_t meaning;
} moves[] = {
    {"S_MOV_B32", {FF_DOES_MOVE, .bytes = 4, .files = FF_IN_SGPRS}},
    {"S_MOV_B64", {FF_DOES_MOVE, .bytes = 8, .files = FF_IN_SGPRS, .has_short_literal = true}},
    {"S_MOV_B64_IMM_PSEUDO", {FF_DOES_MOVE, .bytes = 8, .files = FF_IN_SGPRS}},
    {"V_MOV_B32_e32", {FF_DOES_MOVE, .bytes = 4, .files = FF_IN_VGPRS}},
    {"V_MOV_B64_PSEUDO", {FF_DOES_MOVE, .bytes = 8, .files = FF_IN_VGPRS}},
    {"AV_MOV_B32_IMM_PSEUDO", {FF_DOES_MOVE, .bytes = 4, .files = FF_IN_VGPRS | FF_IN_AGPRS}},
};

/* Reads what follows SI_SPILL_, such as WWM_V32_SAVE. */
static ff_meaning_t spill_meaning(const char *text) {
    ff_meaning_t meaning = {.is_whole_wave = g_str_has_prefix(text, "WWM_")};
    text += meaning.is_whole_wave ? strlen("WWM_") : 0;
    meaning.is_scalar = *text == 'S';
    size_t bank = meaning.is_scalar ? 1 : strspn(text, "AV");
    char *rest = NULL;
    uint64_t bits = g_ascii_strtoull(text + bank, &rest, 10);
    if (bank == 0 || bits == 0 || bits > 1024 || (bits != 16 && bits % 32 != 0))
        return (ff_meaning_t){0};
    meaning.bytes = (uint16_t)(bits / 8);
    if (g_str_equal(rest, "_SAVE"))
        meaning.effect = FF_DOES_SAVE;
    else if (g_str_equal(rest, "_RESTORE"))
        meaning.effect = FF_DOES_RESTORE;
    return meaning;
}

ff_meaning_t ff_check_meaning(const char *opcode) {
    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++)
        if (opcode[0] == effects[i].name[0] && g_str_equal(opcode, effects[i].name))
            return (ff_meaning_t){.effect = effects[i].effect};
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
        if (g_str_equal(opcode, moves[i].name))
            return moves[i].meaning;
    if (g_str_has_prefix(opcode, "DBG_"))
        return (ff_meaning_t){.effect = FF_DOES_DEBUG};
    if (g_str_has_prefix(opcode, "SI_TCRETURN") || g_str_has_prefix(opcode, "SI_CS_CHAIN_TC"))
        return (ff_meaning_t){.effect = FF_DOES_RETURN};
    if (g_str_has_prefix(opcode, "S_CBRANCH_EXEC") || g_str_equal(opcode, "SI_WATERFALL_LOOP"))
        return (ff_meaning_t){.branches_on_exec = true};
    if (strstr(opcode, "_SAVEEXEC_"))
        return (ff_meaning_t){.saves_exec = true};
    if (g_str_has_prefix(opcode, "SI_SPILL_"))
        return spill_meaning(opcode + strlen("SI_SPILL_"));
    return (ff_meaning_t){0};
}

bool ff_check_is_callee_saved(const ff_properties_t *properties, ff_convention_t convention, uint32_t sgpr) {
    if (sgpr > 105)
        return false;
    if (convention == FF_CONVENTION_GFX)
        return (sgpr >= 4 && sgpr <= 31) || sgpr >= 64;
    if (sgpr < 30)
        return false;
    return ff_has_llvm19_forms(properties) || sgpr < 40 || sgpr >= 96 || sgpr % 16 < 8;
}

bool ff_check_is_frame_register(const ff_properties_t *properties, ff_physreg_t reg) {
    return ff_physregs_overlap(reg, properties->stack_pointer) ||
           ff_physregs_overlap(reg, properties->scratch_resource) ||
           ((properties->flags & FF_FUNCTION_HAS_CALLS) &&
            ff_physregs_overlap(reg, properties->frame_pointer));
}

static bool custom_mask_preserves(const ff_function_t *function, ff_range_t mask, ff_physreg_t reg) {
    FF_EACH_IN (kept, function->mask_registers, mask)
        if (ff_physreg_halves(*kept) >= 2 && ff_physregs_overlap(*kept, reg))
            return true;
    return false;
}

ff_call_effect_t ff_check_call_effect(const ff_function_t *function, const ff_operand_t *mask,
                                      ff_physreg_t reg) {
    if (mask->kind == FF_OPERAND_CUSTOM_MASK)
        return custom_mask_preserves(function, function->masks[mask->value], reg) ? FF_CALL_PRESERVES
                                                                                  : FF_CALL_CLOBBERS;
    const char *name = function->names[mask->value];
    bool is_gfx = g_str_has_prefix(name, "csr_amdgpu_si_gfx");
    if (!is_gfx && !g_str_equal(name, "csr_amdgpu") && !g_str_equal(name, "csr_amdgpu_gfx90ainsts"))
        return FF_CALL_MAY_CLOBBER;

    uint32_t number = ff_physreg_first(reg) / 2;
    bool preserved = false;
    if (ff_physreg_file(reg) == FF_FILE_SGPR)
        preserved = ff_check_is_callee_saved(&function->properties,
                                             is_gfx ? FF_CONVENTION_GFX : FF_CONVENTION_C, number);
    else if (ff_physreg_file(reg) == FF_FILE_VGPR)
        preserved = number >= 40 && number < 256 && number % 16 >= 8;
    else if (ff_physreg_file(reg) == FF_FILE_AGPR)
        preserved = number >= 32 && g_str_has_suffix(name, "gfx90ainsts");
    return preserved ? FF_CALL_PRESERVES : FF_CALL_CLOBBERS;
}

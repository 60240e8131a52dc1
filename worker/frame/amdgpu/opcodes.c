#include "worker/frame/amdgpu/opcodes.h"

static const struct {
    const char *name;
    ff_op_kind_t kind;
} named_opcodes[] = {
    {"COPY", FF_OP_COPY},
    {"PHI", FF_OP_ALU},
    {"REG_SEQUENCE", FF_OP_ALU},
    {"INSERT_SUBREG", FF_OP_ALU},
    {"SI_IF", FF_OP_ALU},
    {"SI_IF_BREAK", FF_OP_ALU},
    {"SI_ELSE", FF_OP_ALU},
    {"SI_LOOP", FF_OP_ALU},
    {"SI_END_CF", FF_OP_ALU},
    {"SI_WHOLE_WAVE_FUNC_SETUP", FF_OP_SET_UP},
    {"SI_INIT_EXEC", FF_OP_SET_UP},
    {"SI_INIT_EXEC_FROM_INPUT", FF_OP_SET_UP},
    {"SI_INIT_WHOLE_WAVE", FF_OP_SET_UP},
    {"IMPLICIT_DEF", FF_OP_IMPLICIT_DEF},
    {"LIFETIME_START", FF_OP_LIFETIME_START},
    {"LIFETIME_END", FF_OP_LIFETIME_END},
    {"SI_SPILL_S32_TO_VGPR", FF_OP_LANE_WRITE},
    {"SI_RESTORE_S32_FROM_VGPR", FF_OP_LANE_READ},
    {"ENTER_STRICT_WWM", FF_OP_ENTER_STRICT},
    {"ENTER_STRICT_WQM", FF_OP_ENTER_STRICT},
    {"EXIT_STRICT_WWM", FF_OP_EXIT_STRICT},
    {"EXIT_STRICT_WQM", FF_OP_EXIT_STRICT},
    {"INLINEASM_BR", FF_OP_ASM_GOTO},
};

static const struct {
    const char *prefix;
    ff_flow_t flow;
} terminators[] = {
    {"S_ENDPGM", FF_FLOW_RETURN},
    {"SI_RETURN", FF_FLOW_RETURN},
    {"SI_TCRETURN", FF_FLOW_RETURN},
    {"SI_CS_CHAIN_TC", FF_FLOW_RETURN},
    {"SI_WHOLE_WAVE_FUNC_RETURN", FF_FLOW_RETURN},
    {"S_SETPC_B64_return", FF_FLOW_RETURN},
    {"S_SETPC", FF_FLOW_TERMINATOR},
    {"S_BRANCH", FF_FLOW_TERMINATOR},
    {"S_CBRANCH", FF_FLOW_TERMINATOR},
    {"S_SUBVECTOR_LOOP", FF_FLOW_TERMINATOR},
    {"SI_BR_UNDEF", FF_FLOW_TERMINATOR},
    {"SI_ELSE", FF_FLOW_TERMINATOR},
    {"SI_LOOP", FF_FLOW_TERMINATOR},
    {"SI_NON_UNIFORM_BRCOND", FF_FLOW_TERMINATOR},
    {"SI_WATERFALL_LOOP", FF_FLOW_TERMINATOR},
};

/* S_ and V_ opcodes that move data to or from somewhere other than their operands. */
static const char *const impure_scalar_words[] = {"LOAD", "STORE", "ATOMIC", "REG",
                                                  "MSG",  "PC",    "CALL",   "MOVREL"};

static const char *after_prefix(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 ? name + length : NULL;
}

/* `name` is what follows SI_SPILL_, such as WWM_V32_SAVE. */
static ff_opcode_t describe_spill(const char *name) {
    const char *whole_wave = after_prefix(name, "WWM_");
    const char *bank = whole_wave ? whole_wave : name;
    const char *width = bank + strspn(bank, "SAV");
    char *action = NULL;
    uint64_t bits = g_ascii_strtoull(width, &action, 10);
    bool saves = g_str_equal(action, "_SAVE");
    if (width == bank || bits == 0 || bits % 16 != 0 || bits > 1024 ||
        !(saves || g_str_equal(action, "_RESTORE")))
        return (ff_opcode_t){.kind = FF_OP_OTHER};
    ff_spill_kind_t vector_kind = whole_wave ? FF_SPILL_WHOLE_WAVE : FF_SPILL_ACTIVE_LANES;
    return (ff_opcode_t){
        .kind = saves ? FF_OP_SAVE : FF_OP_RESTORE,
        .spill_kind = bank[0] == 'S' ? FF_SPILL_SCALAR : vector_kind,
        .spill_bytes = (uint32_t)bits / 8,
    };
}

/* `name` is what follows the family's prefix. */
static ff_opcode_t describe_memory(const char *name, uint32_t stored_operand) {
    if (strstr(name, "LDS"))
        return (ff_opcode_t){.kind = FF_OP_OTHER};
    if (after_prefix(name, "STORE_"))
        return (ff_opcode_t){.kind = FF_OP_STORE, .stored_operand = stored_operand};
    if (after_prefix(name, "LOAD_"))
        return (ff_opcode_t){.kind = FF_OP_LOAD, .keeps_half = strstr(name, "_D16") != NULL};
    return (ff_opcode_t){.kind = FF_OP_OTHER};
}

static bool is_alu(const char *name) {
    if (name[0] == 'V' && name[1] == '_')
        return !strstr(name, "MOVREL");
    if (name[0] != 'S' || name[1] != '_')
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(impure_scalar_words); i++)
        if (strstr(name, impure_scalar_words[i]))
            return false;
    return true;
}

static ff_opcode_t describe_effect(const char *name) {
    if (is_alu(name))
        return (ff_opcode_t){.kind = FF_OP_ALU};
    for (size_t i = 0; i < G_N_ELEMENTS(named_opcodes); i++)
        if (name[0] == named_opcodes[i].name[0] && g_str_equal(name, named_opcodes[i].name))
            return (ff_opcode_t){.kind = named_opcodes[i].kind};
    if (after_prefix(name, "SI_SPILL_"))
        return describe_spill(after_prefix(name, "SI_SPILL_"));
    if (after_prefix(name, "BUFFER_") || after_prefix(name, "SCRATCH_"))
        return describe_memory(strchr(name, '_') + 1, 0);
    if (after_prefix(name, "FLAT_"))
        return describe_memory(strchr(name, '_') + 1, 1);
    return (ff_opcode_t){.kind = after_prefix(name, "DBG_") ? FF_OP_DEBUG : FF_OP_OTHER};
}

static ff_flow_t describe_flow(const char *name) {
    if (name[0] != 'S')
        return g_str_equal(name, "ENDPGM_TRAP") ? FF_FLOW_TERMINATOR : FF_FLOW_ON;
    for (size_t i = 0; i < G_N_ELEMENTS(terminators); i++)
        if (after_prefix(name, terminators[i].prefix))
            return terminators[i].flow;
    return g_str_has_suffix(name, "_term") || g_str_has_suffix(name, "_TERMINATOR") ||
                   g_str_equal(name, "SI_IF")
               ? FF_FLOW_TERMINATOR
               : FF_FLOW_ON;
}

static ff_bank_t describe_move(const char *name) {
    static const char *const scalar[] = {"S_MOV_B32", "S_MOV_B64", "S_MOV_B64_IMM_PSEUDO", NULL};
    static const char *const vector[] = {"V_MOV_B32_e32", "V_MOV_B64_PSEUDO", NULL};
    if (after_prefix(name, "S_MOV_") && g_strv_contains(scalar, name))
        return FF_BANK_SCALAR;
    return after_prefix(name, "V_MOV_") && g_strv_contains(vector, name) ? FF_BANK_VECTOR : FF_BANK_NONE;
}

static ff_scratch_form_t describe_scratch(const char *name) {
    if (after_prefix(name, "BUFFER_") && g_str_has_suffix(name, "_OFFEN"))
        return (ff_scratch_form_t){FF_BANK_VECTOR, .address = 1, .immediate = 4, .is_mubuf = true};
    if (!after_prefix(name, "SCRATCH_"))
        return (ff_scratch_form_t){.bank = FF_BANK_NONE};
    if (strstr(name, "_SVS"))
        return (ff_scratch_form_t){FF_BANK_SCALAR, .address = 2, .immediate = 3, .adds_vgpr = true};
    return (ff_scratch_form_t){strstr(name, "_SADDR") ? FF_BANK_SCALAR : FF_BANK_VECTOR, .address = 1,
                               .immediate = 2};
}

static bool compares(const char *name) {
    return is_alu(name) &&
           (after_prefix(name + 2, "CMP") || after_prefix(name + 2, "SUB") || after_prefix(name + 2, "XOR"));
}

static ff_exec_write_t describe_exec_write(const char *name) {
    if (after_prefix(name, "S_OR_"))
        return FF_EXEC_REJOINS;
    if (after_prefix(name, "S_WQM_"))
        return FF_EXEC_FILLS_QUADS;
    return after_prefix(name, "S_AND") || after_prefix(name, "V_CMPX") ? FF_EXEC_NARROWS : FF_EXEC_SETS;
}

ff_opcode_t ff_opcode_describe(const char *name) {
    ff_opcode_t opcode = describe_effect(name);
    if (opcode.kind == FF_OP_LOAD || opcode.kind == FF_OP_STORE)
        opcode.scratch = describe_scratch(name);
    opcode.flow = describe_flow(name);
    opcode.moves_within = describe_move(name);
    opcode.exec_write = describe_exec_write(name);
    opcode.compares = compares(name);
    opcode.branches_on_exec = after_prefix(name, "S_CBRANCH_EXEC") != NULL;
    opcode.is_phi = g_str_equal(name, "PHI");
    return opcode;
}

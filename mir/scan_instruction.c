#include "mir/syntax.h"

static uint16_t register_flag(ff_span_t word) {
    if (ff_span_is(word, "implicit"))
        return FF_OPERAND_IMPLICIT;
    if (ff_span_is(word, "killed"))
        return FF_OPERAND_KILLED;
    if (ff_span_is(word, "renamable"))
        return FF_OPERAND_RENAMABLE;
    if (ff_span_is(word, "implicit-def"))
        return FF_OPERAND_IMPLICIT | FF_OPERAND_DEF;
    if (ff_span_is(word, "dead"))
        return FF_OPERAND_DEAD;
    if (ff_span_is(word, "undef"))
        return FF_OPERAND_UNDEF;
    if (ff_span_is(word, "def"))
        return FF_OPERAND_DEF;
    if (ff_span_is(word, "early-clobber"))
        return FF_OPERAND_EARLY_CLOBBER;
    if (ff_span_is(word, "internal"))
        return FF_OPERAND_INTERNAL;
    return ff_span_is(word, "debug-use") ? FF_OPERAND_DEBUG_USE : 0;
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

/* Leaves the cursor at the token after the flags. */
static uint16_t take_register_flags(ff_cursor_t *cursor) {
    uint16_t flags = 0;
    while (is_lower(ff_cursor_peek(cursor))) {
        ff_span_t word = ff_cursor_take_word(cursor);
        uint16_t flag = register_flag(word);
        if (!flag) {
            cursor->at = word.begin;
            break;
        }
        flags |= flag;
    }
    return flags;
}

static bool take_part(ff_cursor_t *cursor, ff_span_t *part, const char *expected) {
    *part = ff_cursor_take_run(cursor, FF_CHARACTER_REGISTER);
    return !ff_span_is_empty(*part) || ff_cursor_fail(cursor, expected);
}

static bool scan_type_or_tie(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    const char *begin = cursor->at++;
    ff_cursor_peek(cursor);
    bool is_tie = ff_cursor_take_keyword(cursor, "tied-def");
    if (is_tie) {
        uint32_t position = 0;
        ff_cursor_peek(cursor);
        if (!ff_cursor_take_index(cursor, &position))
            return false;
        syntax->operand.tied = (uint16_t)MIN(position + 1, UINT16_MAX);
    } else if (!ff_cursor_take_until(cursor, ")", &syntax->type)) {
        return false;
    }
    if (!ff_cursor_take(cursor, ')'))
        return ff_cursor_fail(cursor, "`)`");
    if (!is_tie)
        syntax->type = (ff_span_t){begin, cursor->at};
    return true;
}

static bool scan_register_suffixes(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    bool is_virtual = syntax->operand.kind == FF_OPERAND_VREG;
    if (is_virtual && ff_cursor_take_prefix(cursor, ".") &&
        !take_part(cursor, &syntax->subreg, "a subregister"))
        return false;
    syntax->text.end = cursor->at;
    if (ff_cursor_peek(cursor) == ':' && is_virtual && !ff_span_starts(ff_cursor_rest(cursor), "::")) {
        cursor->at++;
        ff_cursor_peek(cursor);
        if (!take_part(cursor, &syntax->class_name, "a register class"))
            return false;
        syntax->text.end = cursor->at;
    }
    while (ff_cursor_peek(cursor) == '(') {
        if (!scan_type_or_tie(cursor, syntax))
            return false;
        syntax->text.end = cursor->at;
    }
    return true;
}

static bool scan_register(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    uint32_t number = 0;
    syntax->operand.kind = FF_OPERAND_PHYSREG;
    if (ff_cursor_take_prefix(cursor, "%")) {
        syntax->operand.kind = FF_OPERAND_VREG;
        if (!(ff_is_digit(ff_cursor_here(cursor)) ? ff_cursor_take_index(cursor, &number)
                                                  : take_part(cursor, &syntax->name, "a register")))
            return false;
        syntax->operand.value = number;
    } else if (ff_cursor_take_prefix(cursor, "$")) {
        if (!take_part(cursor, &syntax->name, "a register"))
            return false;
    } else if (ff_cursor_take_keyword(cursor, "_")) {
        syntax->name = ff_span_of("noreg");
    } else {
        return ff_cursor_fail(cursor, "a register");
    }
    return scan_register_suffixes(cursor, syntax);
}

static bool scan_reference(ff_cursor_t *cursor, ff_operand_kind_t kind, ff_operand_syntax_t *syntax) {
    uint32_t number = 0;
    if (!ff_cursor_take_numbered(cursor, &number))
        return false;
    syntax->operand = (ff_operand_t){.kind = kind, .value = number};
    syntax->text.end = cursor->at;
    return true;
}

static bool scan_symbol(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    syntax->operand.kind = FF_OPERAND_SYMBOL;
    return ff_cursor_take_until(cursor, ",:{}", &syntax->text);
}

static bool scan_percent_operand(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    static const char *const symbols[] = {"%const.", "%jump-table.", "%ir.", "%ir-block.", NULL};
    if (cursor->end - cursor->at > 1 && ff_is_digit(cursor->at[1]))
        return scan_register(cursor, syntax);
    if (ff_cursor_take_prefix(cursor, "%bb."))
        return scan_reference(cursor, FF_OPERAND_BLOCK, syntax);
    syntax->is_fixed = ff_cursor_take_prefix(cursor, "%fixed-stack.");
    if (syntax->is_fixed || ff_cursor_take_prefix(cursor, "%stack."))
        return scan_reference(cursor, FF_OPERAND_OBJECT, syntax);
    if (ff_cursor_take_prefix(cursor, "%subreg.")) {
        syntax->operand.kind = FF_OPERAND_SUBREG;
        bool taken = take_part(cursor, &syntax->name, "a subregister");
        syntax->text.end = cursor->at;
        return taken;
    }
    return ff_span_starts_any(ff_cursor_rest(cursor), symbols) ? scan_symbol(cursor, syntax)
                                                               : scan_register(cursor, syntax);
}

static bool scan_immediate(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    bool is_negative = ff_cursor_take_prefix(cursor, "-");
    uint64_t magnitude = 0;
    if (!ff_cursor_take_decimal(cursor, &magnitude))
        return false;
    if (is_negative && magnitude > (uint64_t)INT64_MAX + 1) {
        cursor->at = syntax->text.begin;
        return ff_cursor_fail(cursor, "a number of at most 64 bits");
    }
    syntax->operand.kind = FF_OPERAND_IMMEDIATE;
    syntax->operand.value = (int64_t)(is_negative ? -magnitude : magnitude);
    /* The comment that explains a flag of inline assembly belongs to it. */
    ff_cursor_peek(cursor);
    syntax->text = ff_span_trim_end((ff_span_t){syntax->text.begin, cursor->at});
    return true;
}

static bool scan_custom_mask(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    syntax->operand.kind = FF_OPERAND_CUSTOM_MASK;
    if (!ff_cursor_take(cursor, '('))
        return ff_cursor_fail(cursor, "`(`");
    if (ff_cursor_peek(cursor) != ')' && !ff_cursor_take_until(cursor, ")", &syntax->name))
        return false;
    bool is_closed = ff_cursor_take(cursor, ')');
    syntax->text.end = cursor->at;
    return is_closed || ff_cursor_fail(cursor, "`)`");
}

static bool scan_word_operand(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    static const char *const masks[] = {"csr_", "amdgpu_", NULL};
    static const char *const symbols[] = {"target-flags",
                                          "float",
                                          "half",
                                          "bfloat",
                                          "double",
                                          "fp128",
                                          "intrinsic",
                                          "intpred",
                                          "floatpred",
                                          "shufflemask",
                                          "blockaddress",
                                          "target-index",
                                          "liveout",
                                          "dbg-instr-ref",
                                          "lanemask",
                                          "distinct",
                                          NULL};
    ff_span_t word = ff_cursor_take_word(cursor);
    if (ff_span_is(word, "CustomRegMask"))
        return scan_custom_mask(cursor, syntax);
    if (ff_span_starts_any(word, masks)) {
        syntax->operand.kind = FF_OPERAND_NAMED_MASK;
        syntax->text = syntax->name = word;
        return true;
    }
    cursor->at = word.begin;
    bool is_typed_integer = ff_span_length(word) > 1 && *word.begin == 'i' && ff_is_digit(word.begin[1]);
    if (is_typed_integer || ff_span_is_any(word, symbols))
        return scan_symbol(cursor, syntax);
    return ff_cursor_fail(cursor, "an operand");
}

static bool scan_operand(ff_cursor_t *cursor, ff_operand_syntax_t *syntax) {
    syntax->operand.flags = take_register_flags(cursor);
    char c = ff_cursor_here(cursor);
    if (syntax->operand.flags || c == '$' || c == '_')
        return scan_register(cursor, syntax);
    if (c == '%')
        return scan_percent_operand(cursor, syntax);
    if (ff_is_digit(c) || c == '-')
        return scan_immediate(cursor, syntax);
    /* A dot opens an immediate that is given by name, such as that of S_DELAY_ALU. */
    if (c == '@' || c == '&' || c == '!' || c == '<' || c == '.')
        return scan_symbol(cursor, syntax);
    return scan_word_operand(cursor, syntax);
}

/* NULL if there are too many. */
static ff_operand_syntax_t *add_operand(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    static const ff_operand_syntax_t blank;
    if (FF_COUNT(syntax->operands) == FF_MIR_MAX_OPERANDS) {
        ff_cursor_fail(cursor, "at most 65535 operands");
        return NULL;
    }
    ff_cursor_peek(cursor);
    ff_operand_syntax_t *operand = arraddnptr(syntax->operands, 1);
    *operand = blank;
    operand->text.begin = cursor->at;
    return operand;
}

static bool starts_with_definition(ff_cursor_t cursor) {
    char c = ff_cursor_here(&cursor);
    return c == '%' || c == '$' || c == '_' || (is_lower(c) && register_flag(ff_cursor_take_word(&cursor)));
}

static bool scan_definitions(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    if (!starts_with_definition(*cursor))
        return true;
    do {
        ff_operand_syntax_t *operand = add_operand(cursor, syntax);
        if (!operand)
            return false;
        operand->operand.flags = take_register_flags(cursor) | FF_OPERAND_DEF;
        if (!scan_register(cursor, operand))
            return false;
    } while (ff_cursor_take(cursor, ','));
    syntax->definition_count = FF_COUNT(syntax->operands);
    return ff_cursor_take(cursor, '=') || ff_cursor_fail(cursor, "`=`");
}

/* Opcodes start with a capital, so a flag that a later LLVM adds is still told from one. */
static bool scan_opcode(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    ff_cursor_peek(cursor);
    const char *begin = cursor->at;
    while (is_lower(ff_cursor_peek(cursor))) {
        ff_span_t word = ff_cursor_take_word(cursor);
        if (ff_span_is(word, "frame-setup"))
            syntax->flags |= FF_INSTRUCTION_FRAME_SETUP;
        else if (ff_span_is(word, "frame-destroy"))
            syntax->flags |= FF_INSTRUCTION_FRAME_DESTROY;
        else
            arrput(syntax->other_flags, word);
    }
    if (!g_ascii_isupper(ff_cursor_here(cursor))) {
        cursor->at = begin;
        return ff_cursor_fail(cursor, "an opcode");
    }
    syntax->opcode = ff_cursor_take_word(cursor);
    syntax->text.end = cursor->at;
    return true;
}

static bool at_trailer(ff_cursor_t cursor) {
    static const char *const keywords[] = {"debug-location",
                                           "debug-instr-number",
                                           "pre-instr-symbol",
                                           "post-instr-symbol",
                                           "heap-alloc-marker",
                                           "pcsections",
                                           "mmra",
                                           "cfi-type",
                                           "deactivation-symbol",
                                           NULL};
    char c = ff_cursor_peek(&cursor);
    bool may_be_keyword = c == 'd' || c == 'p' || c == 'h' || c == 'm' || c == 'c';
    return may_be_keyword && ff_span_is_any(ff_cursor_take_word(&cursor), keywords);
}

static bool ends_instruction(char c) {
    return c == '\0' || c == '{' || c == '}';
}

static bool ends_operands(char c) {
    return ends_instruction(c) || c == ':';
}

/* Takes a comma, and tells whether an item follows. llc allows one after the last. */
static bool list_goes_on(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    if (!ff_cursor_take(cursor, ','))
        return false;
    syntax->text.end = cursor->at;
    return !ends_operands(ff_cursor_peek(cursor));
}

static bool scan_trailer(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    ff_span_t item;
    do {
        if (!at_trailer(*cursor))
            return ff_cursor_fail(cursor, "no operand after a debug location or marker");
        if (!ff_cursor_take_until(cursor, ",:{}", &item))
            return false;
        syntax->trailer.begin = syntax->trailer.begin ? syntax->trailer.begin : item.begin;
        if (ff_span_starts(item, "debug-location"))
            syntax->debug_location = item;
        syntax->text.end = syntax->trailer.end = item.end;
    } while (list_goes_on(cursor, syntax));
    return true;
}

static bool scan_operands(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    if (ends_operands(ff_cursor_peek(cursor)))
        return true;
    /* A directive has a syntax of its own, and means nothing to a pass. */
    bool is_directive = ff_span_is(syntax->opcode, "CFI_INSTRUCTION");
    do {
        if (at_trailer(*cursor))
            return scan_trailer(cursor, syntax);
        ff_operand_syntax_t *operand = add_operand(cursor, syntax);
        if (!operand || !(is_directive ? scan_symbol(cursor, operand) : scan_operand(cursor, operand)))
            return false;
        syntax->text.end = operand->text.end;
    } while (list_goes_on(cursor, syntax));
    return true;
}

static bool scan_accesses(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    if (ff_cursor_peek(cursor) != ':' || !ff_cursor_take_prefix(cursor, "::"))
        return true;
    do {
        if (FF_COUNT(syntax->accesses) == FF_MIR_MAX_OPERANDS)
            return ff_cursor_fail(cursor, "at most 65535 memory operands");
        if (!ff_scan_access(cursor, arraddnptr(syntax->accesses, 1)))
            return false;
        syntax->text.end = cursor->at;
    } while (list_goes_on(cursor, syntax));
    return true;
}

#define EMPTIED(array) ((array) ? (stbds_header(array)->length = 0, (array)) : NULL)

bool ff_scan_instruction(ff_cursor_t *cursor, ff_syntax_t *syntax) {
    ff_cursor_peek(cursor);
    *syntax = (ff_syntax_t){
        .text.begin = cursor->at,
        .operands = EMPTIED(syntax->operands),
        .other_flags = EMPTIED(syntax->other_flags),
        .accesses = EMPTIED(syntax->accesses),
    };
    return scan_definitions(cursor, syntax) && scan_opcode(cursor, syntax) && scan_operands(cursor, syntax) &&
           scan_accesses(cursor, syntax) &&
           (ends_instruction(ff_cursor_peek(cursor)) || ff_cursor_fail(cursor, "`,` or the end of the line"));
}

void ff_syntax_clear(ff_syntax_t *syntax) {
    arrfree(syntax->operands);
    arrfree(syntax->other_flags);
    arrfree(syntax->accesses);
}

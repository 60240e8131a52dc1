/* Memory operands, such as (volatile load (s32) from %stack.0 + 4, basealign 8, !tbaa !3, addrspace 5). */
#include "mir/syntax.h"
#include "proto/limits.h"

const ff_metadata_kind_t ff_metadata_kinds[FF_METADATA_COUNT] = {
    [FF_METADATA_TBAA] = {"!tbaa", FF_ACCESS_TBAA},
    [FF_METADATA_ALIAS_SCOPE] = {"!alias.scope", FF_ACCESS_ALIAS_SCOPE},
    [FF_METADATA_NOALIAS] = {"!noalias", FF_ACCESS_NOALIAS},
    [FF_METADATA_NOALIAS_ADDRSPACE] = {"!noalias.addrspace", 0},
    [FF_METADATA_RANGE] = {"!range", 0},
};

/* The alignment of a memory operand that states none. */
static uint32_t natural_alignment(uint32_t size) {
    uint32_t alignment = 1;
    while (alignment < size && alignment < FF_MAX_ALIGNMENT)
        alignment *= 2;
    return alignment;
}

uint32_t ff_implied_address_space(ff_pointer_kind_t kind) {
    bool is_frame = kind == FF_POINTER_OBJECT || kind == FF_POINTER_STACK;
    return is_frame ? FF_ADDRESS_SPACE_PRIVATE : FF_ADDRESS_SPACE_FLAT;
}

static bool take_next_keyword(ff_cursor_t *cursor, const char *keyword) {
    ff_cursor_peek(cursor);
    return ff_cursor_take_keyword(cursor, keyword);
}

static bool take_next_index(ff_cursor_t *cursor, uint32_t *index) {
    ff_cursor_peek(cursor);
    return ff_cursor_take_index(cursor, index);
}

static bool scan_flags(ff_cursor_t *cursor, ff_access_syntax_t *syntax) {
    ff_cursor_peek(cursor);
    syntax->flags.begin = cursor->at;
    for (;;) {
        const char *begin = syntax->flags.end = syntax->action.begin = cursor->at;
        if (ff_cursor_take_keyword(cursor, "load"))
            syntax->access.flags |= FF_ACCESS_LOAD;
        if (take_next_keyword(cursor, "store"))
            syntax->access.flags |= FF_ACCESS_STORE;
        if (syntax->access.flags & (FF_ACCESS_LOAD | FF_ACCESS_STORE))
            return true;
        if (!ff_cursor_take_name(cursor))
            return ff_cursor_fail(cursor, "`load` or `store`");
        ff_span_t word = {begin, cursor->at};
        ff_cursor_peek(cursor);
        if (ff_span_is(word, "volatile"))
            syntax->access.flags |= FF_ACCESS_VOLATILE;
        if (ff_span_is(word, "invariant")) {
            syntax->access.flags |= FF_ACCESS_INVARIANT;
            syntax->invariant = (ff_span_t){begin, cursor->at};
        }
        if (ff_span_is(word, FF_LAST_USE_WORD)) {
            syntax->access.flags |= FF_ACCESS_LAST_USE;
            syntax->last_use = (ff_span_t){begin, cursor->at};
        }
    }
}

static bool skip_atomicity(ff_cursor_t *cursor) {
    static const char *const orderings[] = {"unordered", "monotonic", "acquire", "release",
                                            "acq_rel",   "seq_cst",   NULL};
    ff_span_t scope;
    if (take_next_keyword(cursor, "syncscope") &&
        !(ff_cursor_take(cursor, '(') && ff_cursor_take_until(cursor, ")", &scope) &&
          ff_cursor_take(cursor, ')')))
        return ff_cursor_fail(cursor, "a scope in parentheses");
    while (g_ascii_islower(ff_cursor_peek(cursor))) {
        ff_cursor_t after = *cursor;
        if (!ff_span_is_any(ff_cursor_take_word(&after), orderings))
            break;
        *cursor = after;
    }
    return true;
}

/* By AMDGPU's data layout. */
static uint32_t pointer_bits(uint32_t address_space) {
    static const uint32_t bits[] = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};
    return address_space < G_N_ELEMENTS(bits) ? bits[address_space] : 64;
}

/* s32, p1 or <4 x s32>. */
static bool scan_type(ff_cursor_t *cursor, uint64_t *bits) {
    uint32_t count = 1;
    uint32_t number = 0;
    bool is_vector = ff_cursor_take(cursor, '<');
    if (is_vector && !(take_next_index(cursor, &count) && take_next_keyword(cursor, "x")))
        return false;
    bool is_pointer = ff_cursor_take(cursor, 'p');
    if (!(is_pointer || ff_cursor_take(cursor, 's')) || !ff_cursor_take_index(cursor, &number))
        return false;
    *bits = (uint64_t)count * (is_pointer ? pointer_bits(number) : number);
    return !is_vector || ff_cursor_take(cursor, '>');
}

static bool scan_size(ff_cursor_t *cursor, ff_access_t *access) {
    uint64_t bits = 0;
    if (take_next_keyword(cursor, "unknown-size"))
        return true;
    if (ff_is_digit(ff_cursor_here(cursor)))
        return ff_cursor_take_index(cursor, &access->size);
    if (!ff_cursor_take(cursor, '(') || !scan_type(cursor, &bits) || !ff_cursor_take(cursor, ')'))
        return ff_cursor_fail(cursor, "a size such as `(s32)`");
    if (bits / 8 >= UINT32_MAX)
        return ff_cursor_fail(cursor, "a size below 4 GiB");
    access->size = (uint32_t)((bits + 7) / 8);
    return true;
}

static bool scan_pointer(ff_cursor_t *cursor, ff_access_syntax_t *syntax) {
    ff_access_t *access = &syntax->access;
    syntax->is_fixed = ff_cursor_take_prefix(cursor, "%fixed-stack.");
    if (syntax->is_fixed || ff_cursor_take_prefix(cursor, "%stack.")) {
        access->pointer_kind = FF_POINTER_OBJECT;
        return ff_cursor_take_numbered(cursor, &access->pointer);
    }
    if (ff_cursor_take_prefix(cursor, "%ir.") || ff_cursor_take_prefix(cursor, "@") ||
        ff_cursor_here(cursor) == '`') {
        access->pointer_kind = FF_POINTER_VALUE;
        return ff_cursor_take_name(cursor);
    }
    if (ff_cursor_take_keyword(cursor, "unknown-address"))
        return true;
    if (ff_cursor_take_keyword(cursor, "stack")) {
        access->pointer_kind = FF_POINTER_STACK;
        return true;
    }
    access->pointer_kind = FF_POINTER_PSEUDO;
    if (ff_cursor_take_keyword(cursor, "call-entry") || ff_cursor_take_keyword(cursor, "custom")) {
        if (!ff_cursor_take(cursor, '@'))
            ff_cursor_take(cursor, '&');
        return ff_cursor_take_name(cursor);
    }
    return ff_cursor_take_keyword(cursor, "got") || ff_cursor_take_keyword(cursor, "constant-pool") ||
           ff_cursor_take_keyword(cursor, "jump-table") || ff_cursor_fail(cursor, "a pointer");
}

static bool scan_address(ff_cursor_t *cursor, ff_access_syntax_t *syntax) {
    if (!take_next_keyword(cursor, "from") && !ff_cursor_take_keyword(cursor, "into") &&
        !ff_cursor_take_keyword(cursor, "on"))
        return true;
    ff_cursor_peek(cursor);
    syntax->pointer.begin = cursor->at;
    if (!scan_pointer(cursor, syntax))
        return false;
    syntax->pointer.end = cursor->at;
    bool is_negative = ff_cursor_take(cursor, '-');
    if (!is_negative && !ff_cursor_take(cursor, '+'))
        return true;
    uint64_t magnitude = 0;
    ff_cursor_peek(cursor);
    if (!ff_cursor_take_decimal(cursor, &magnitude))
        return false;
    syntax->access.offset = (int64_t)(is_negative ? -magnitude : magnitude);
    return true;
}

static bool scan_alignment(ff_cursor_t *cursor, uint32_t *alignment) {
    uint64_t number = 0;
    ff_cursor_peek(cursor);
    const char *begin = cursor->at;
    if (!ff_cursor_take_decimal(cursor, &number) || number == 0 || (number & (number - 1))) {
        cursor->at = begin;
        return ff_cursor_fail(cursor, "a power of two");
    }
    /* llc gives a null pointer an alignment of 2^32. A smaller one is still true. */
    *alignment = (uint32_t)MIN(number, FF_MAX_ALIGNMENT);
    return true;
}

static bool scan_attribute(ff_cursor_t *cursor, ff_access_syntax_t *syntax) {
    if (take_next_keyword(cursor, "addrspace"))
        return take_next_index(cursor, &syntax->access.address_space);
    if (ff_cursor_take_keyword(cursor, "align") || ff_cursor_take_keyword(cursor, "basealign"))
        return scan_alignment(cursor, &syntax->access.base_alignment);
    for (size_t kind = 0; kind < FF_METADATA_COUNT; kind++) {
        const char *begin = cursor->at;
        if (!ff_cursor_take_keyword(cursor, ff_metadata_kinds[kind].name))
            continue;
        bool taken = ff_cursor_take_until(cursor, ",)", &syntax->metadata[kind]);
        syntax->metadata[kind].begin = begin;
        syntax->access.flags |= ff_metadata_kinds[kind].flag;
        return taken;
    }
    return ff_cursor_fail(cursor, "an alignment, an address space or metadata");
}

bool ff_scan_access(ff_cursor_t *cursor, ff_access_syntax_t *syntax) {
    if (!ff_cursor_take(cursor, '('))
        return ff_cursor_fail(cursor, "a memory operand");
    *syntax = (ff_access_syntax_t){.text.begin = cursor->at - 1};
    ff_access_t *access = &syntax->access;
    if (!scan_flags(cursor, syntax) || !skip_atomicity(cursor) || !scan_size(cursor, access))
        return false;
    syntax->action.end = cursor->at;
    if (!scan_address(cursor, syntax))
        return false;
    access->base_alignment = natural_alignment(access->size);
    access->address_space = ff_implied_address_space(access->pointer_kind);
    while (ff_cursor_take(cursor, ','))
        if (!scan_attribute(cursor, syntax))
            return false;
    bool is_closed = ff_cursor_take(cursor, ')');
    syntax->text.end = cursor->at;
    return is_closed || ff_cursor_fail(cursor, "`)`");
}

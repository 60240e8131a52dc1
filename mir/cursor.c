#include "mir/cursor.h"

enum {
    ANY_NAME = FF_CHARACTER_REGISTER | FF_CHARACTER_WORD,
};

const uint8_t ff_character_classes[256] = {
    ['0' ... '9'] = ANY_NAME, ['A' ... 'Z'] = ANY_NAME, ['a' ... 'z'] = ANY_NAME,  ['_'] = ANY_NAME,
    ['-'] = ANY_NAME,         ['$'] = ANY_NAME,         ['.'] = FF_CHARACTER_WORD,
};

char ff_cursor_skip_comments(ff_cursor_t *cursor) {
    while (ff_span_starts(ff_cursor_rest(cursor), "/*")) {
        const char *close = memmem(cursor->at + 2, (size_t)(cursor->end - cursor->at - 2), "*/", 2);
        if (!close)
            break;
        cursor->at = ff_span_trim_start((ff_span_t){close + 2, cursor->end}).begin;
    }
    if (ff_cursor_here(cursor) == ';')
        cursor->end = cursor->at;
    return ff_cursor_here(cursor);
}

static inline bool take_digits(ff_cursor_t *cursor, unsigned base, uint64_t *number) {
    const char *c = cursor->at;
    uint64_t value = 0;
    for (; c < cursor->end && (base == 16 ? g_ascii_isxdigit(*c) : ff_is_digit(*c)); c++) {
        int digit = base == 16 ? g_ascii_xdigit_value(*c) : *c - '0';
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
            return ff_cursor_fail(cursor, "a number of at most 64 bits");
    }
    if (c == cursor->at)
        return ff_cursor_fail(cursor, "a number");
    cursor->at = c;
    *number = value;
    return true;
}

bool ff_cursor_take_decimal(ff_cursor_t *cursor, uint64_t *number) {
    return take_digits(cursor, 10, number);
}

bool ff_cursor_take_number(ff_cursor_t *cursor, uint64_t *number) {
    return take_digits(cursor, ff_cursor_take_prefix(cursor, "0x") ? 16 : 10, number);
}

bool ff_cursor_take_index(ff_cursor_t *cursor, uint32_t *index) {
    const char *begin = cursor->at;
    uint64_t number = 0;
    if (!take_digits(cursor, 10, &number))
        return false;
    if (number >= UINT32_MAX) {
        cursor->at = begin;
        return ff_cursor_fail(cursor, "a number below 4294967295");
    }
    *index = (uint32_t)number;
    return true;
}

/* A quote inside quotes is written \22, so the next one closes. */
static bool take_quoted(ff_cursor_t *cursor) {
    const char *close = memchr(cursor->at + 1, *cursor->at, (size_t)(cursor->end - cursor->at - 1));
    cursor->at = close ? close + 1 : cursor->end;
    return close || ff_cursor_fail(cursor, "a closing quote");
}

bool ff_cursor_take_name(ff_cursor_t *cursor) {
    char c = ff_cursor_here(cursor);
    if (c == '"' || c == '`')
        return take_quoted(cursor);
    return !ff_span_is_empty(ff_cursor_take_word(cursor)) || ff_cursor_fail(cursor, "a name");
}

bool ff_cursor_take_numbered(ff_cursor_t *cursor, uint32_t *number) {
    return ff_cursor_take_index(cursor, number) &&
           (!ff_cursor_take_prefix(cursor, ".") || ff_cursor_take_name(cursor));
}

bool ff_cursor_take_until(ff_cursor_t *cursor, const char *stops, ff_span_t *text) {
    size_t depth = 0;
    char c = ff_cursor_peek(cursor);
    *text = (ff_span_t){cursor->at, cursor->at};
    for (; c && (depth || !strchr(stops, c)); c = ff_cursor_peek(cursor)) {
        if (c == '"' || c == '`' || ff_is_word_character(c)) {
            if (!ff_cursor_take_name(cursor))
                return false;
        } else {
            depth += c == '(' || c == '<' || c == '{';
            if ((c == ')' || c == '>' || c == '}') && depth-- == 0)
                return ff_cursor_fail(cursor, "no closing bracket");
            cursor->at++;
        }
        text->end = cursor->at;
    }
    if (depth)
        return ff_cursor_fail(cursor, "a closing bracket");
    return !ff_span_is_empty(*text) || ff_cursor_fail(cursor, "a value");
}

/* The tokens of a function's body. A cursor moves along one line. */
#pragma once

#include "mir/text.h"

typedef struct {
    const char *at;
    const char *end;
    const char *expected; /* after a failure: what should have stood at `at` */
} ff_cursor_t;

enum {
    FF_CHARACTER_REGISTER = 1 << 0, /* may be part of a register's name */
    FF_CHARACTER_WORD = 1 << 1,     /* may be part of any other name */
};

extern const uint8_t ff_character_classes[256];

static inline bool ff_is_word_character(char c) {
    return ff_character_classes[(uint8_t)c] & FF_CHARACTER_WORD;
}

static inline bool ff_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool ff_cursor_fail(ff_cursor_t *cursor, const char *expected) {
    cursor->expected = expected;
    return false;
}

static inline ff_span_t ff_cursor_rest(const ff_cursor_t *cursor) {
    return (ff_span_t){cursor->at, cursor->end};
}

/* The next character as it stands; NUL at the end. */
static inline char ff_cursor_here(const ff_cursor_t *cursor) {
    return (char)(cursor->at < cursor->end ? *cursor->at : '\0');
}

char ff_cursor_skip_comments(ff_cursor_t *cursor);

/* Moves to the next token and returns its first character; NUL at the end of the line or at its comment. */
static inline char ff_cursor_peek(ff_cursor_t *cursor) {
    cursor->at = ff_span_trim_start(ff_cursor_rest(cursor)).begin;
    char c = ff_cursor_here(cursor);
    if (c == '/' || c == ';')
        return ff_cursor_skip_comments(cursor);
    return c;
}

static inline bool ff_cursor_take(ff_cursor_t *cursor, char c) {
    if (ff_cursor_peek(cursor) != c)
        return false;
    cursor->at++;
    return true;
}

/* The functions from here on skip nothing first. */

static inline bool ff_cursor_take_prefix(ff_cursor_t *cursor, const char *prefix) {
    if (!ff_span_starts(ff_cursor_rest(cursor), prefix))
        return false;
    cursor->at += strlen(prefix);
    return true;
}

static inline ff_span_t ff_cursor_take_run(ff_cursor_t *cursor, uint8_t character_class) {
    ff_span_t run = {cursor->at, cursor->at};
    while (run.end < cursor->end && ff_character_classes[(uint8_t)*run.end] & character_class)
        run.end++;
    cursor->at = run.end;
    return run;
}

static inline ff_span_t ff_cursor_take_word(ff_cursor_t *cursor) {
    return ff_cursor_take_run(cursor, FF_CHARACTER_WORD);
}

static inline bool ff_is_word(ff_span_t text) {
    return ff_cursor_take_word(&(ff_cursor_t){text.begin, text.end, NULL}).end == text.end;
}

static inline bool ff_cursor_take_keyword(ff_cursor_t *cursor, const char *keyword) {
    ff_cursor_t after = *cursor;
    if (!ff_cursor_take_prefix(&after, keyword) || ff_is_word_character(ff_cursor_here(&after)))
        return false;
    cursor->at = after.at;
    return true;
}

bool ff_cursor_take_decimal(ff_cursor_t *cursor, uint64_t *number);
bool ff_cursor_take_number(ff_cursor_t *cursor, uint64_t *number); /* decimal, or hexadecimal with 0x */
bool ff_cursor_take_index(ff_cursor_t *cursor, uint32_t *index);   /* below UINT32_MAX */

/* Takes a word, or text in double quotes or backquotes. */
bool ff_cursor_take_name(ff_cursor_t *cursor);

/* Takes the `N` or `N.name` that follows `%bb.` or `%stack.`. */
bool ff_cursor_take_numbered(ff_cursor_t *cursor, uint32_t *number);

/* Takes text of any shape up to the first of `stops` that lies outside brackets and quotes, or to the end of
 * the line. It must not be empty. Space and comments after it are not part of `text`. */
bool ff_cursor_take_until(ff_cursor_t *cursor, const char *stops, ff_span_t *text);

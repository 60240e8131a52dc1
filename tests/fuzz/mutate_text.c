#include "tests/fuzz/mutate_text.h"

typedef struct {
    gssize first;
    gssize length;
} span_t;

static const char *const numbers[] = {
    "0",
    "1",
    "2",
    "3",
    "4",
    "8",
    "16",
    "31",
    "32",
    "64",
    "255",
    "4096",
    "65535",
    "65536",
    "-1",
    "1073741824",
    "2147483647",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999",
};

/* Syntax that the seeds have little of. */
static const char *const phrases[] = {
    "undef ",
    "killed ",
    "dead ",
    "implicit ",
    "implicit-def ",
    "early-clobber ",
    "internal ",
    "debug-use ",
    "frame-setup ",
    ".sub0",
    ".sub1_sub2",
    ".lo16",
    "(tied-def 0)",
    ", %stack.0",
    ", %fixed-stack.0",
    ", %bb.0",
    ", $noreg",
    ", CustomRegMask($sgpr4)",
    " :: (load (s32) from %stack.0 + 4)",
    ", debug-location !1",
    " {",
    "}",
    "\r",
    "\t",
    "\n",
    " ; x",
    " # x",
    "/* x */",
    "'",
    "\"",
    "&a ",
    "*a",
    "!!str ",
    "? ",
    "[]",
    "{}",
    "|",
    ">",
    "\n---\n",
    "\n...\n",
    "\xef\xbb\xbf",
    "\xc3\xa9",
    "\xc2\x85",
    "\xe2\x80\xa8",
};

static bool is_in_line(char c) {
    return c != '\n';
}

static bool is_in_word(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '%' || c == '$';
}

static bool is_in_number(char c) {
    return g_ascii_isdigit(c);
}

/* The first run of such characters at or after a random place. It is empty if there is none. */
static span_t pick(const GString *text, ff_random_t *random, bool (*belongs)(char)) {
    size_t first = ff_below(random, text->len);
    while (first < text->len && !belongs(text->str[first]))
        first++;
    size_t end = first;
    while (first > 0 && belongs(text->str[first - 1]))
        first--;
    while (end < text->len && belongs(text->str[end]))
        end++;
    return (span_t){(gssize)first, (gssize)(end - first)};
}

static void replace(GString *text, span_t span, const char *with) {
    g_string_insert(g_string_erase(text, span.first, span.length), span.first, with);
}

void ff_mutate_text(GString *text, ff_random_t *random) {
    bool (*const units[])(char) = {is_in_line, is_in_word, is_in_number};
    bool (*unit)(char) = FF_PICK(random, units);
    span_t span = pick(text, random, unit);
    span_t other = pick(text, random, unit);
    g_autofree char *copy = g_strndup(text->str + other.first, other.length);
    switch (ff_below(random, 5)) {
    case 0:
        replace(text, span, "");
        break;
    case 1:
        replace(text, span, copy);
        break;
    case 2:
        g_string_insert(g_string_insert_c(text, span.first, unit == is_in_line ? '\n' : ' '), span.first,
                        copy);
        break;
    case 3:
        span.first += ff_chance(random, 50) ? span.length : 0;
        g_string_insert(text, span.first, FF_PICK(random, phrases));
        break;
    default:
        span = pick(text, random, is_in_number);
        replace(text, span, FF_PICK(random, numbers));
    }
}

/* Spans of the file's text, which is never copied and has no closing NUL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* {0} is the span of something that the text lacks. */
typedef struct {
    const char *begin;
    const char *end;
} ff_span_t;

static inline ff_span_t ff_span_of(const char *string) {
    return (ff_span_t){string, string + strlen(string)};
}

static inline size_t ff_span_length(ff_span_t span) {
    return (size_t)(span.end - span.begin);
}

static inline bool ff_span_is_empty(ff_span_t span) {
    return span.begin == span.end;
}

static inline bool ff_span_starts(ff_span_t span, const char *prefix) {
    size_t length = strlen(prefix);
    return ff_span_length(span) >= length && memcmp(span.begin, prefix, length) == 0;
}

static inline bool ff_span_is(ff_span_t span, const char *string) {
    return ff_span_length(span) == strlen(string) && ff_span_starts(span, string);
}

static inline bool ff_spans_equal(ff_span_t a, ff_span_t b) {
    return ff_span_length(a) == ff_span_length(b) && memcmp(a.begin, b.begin, ff_span_length(a)) == 0;
}

/* Both lists end with NULL. */
bool ff_span_is_any(ff_span_t span, const char *const *strings);
bool ff_span_starts_any(ff_span_t span, const char *const *prefixes);

static inline void ff_span_append(GString *out, ff_span_t span) {
    if (!ff_span_is_empty(span))
        g_string_append_len(out, span.begin, (gssize)ff_span_length(span));
}

static inline bool ff_is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline ff_span_t ff_span_trim_start(ff_span_t span) {
    while (span.begin < span.end && ff_is_blank(*span.begin))
        span.begin++;
    return span;
}

/* Line ends count as space here. */
static inline ff_span_t ff_span_trim_end(ff_span_t span) {
    while (span.begin < span.end && g_ascii_isspace(span.end[-1]))
        span.end--;
    return span;
}

/* Takes the first line off `rest`, and returns it without its LF or CRLF. */
static inline ff_span_t ff_span_take_line(ff_span_t *rest) {
    const char *newline = memchr(rest->begin, '\n', ff_span_length(*rest));
    ff_span_t line = {rest->begin, newline ? newline : rest->end};
    rest->begin = newline ? newline + 1 : rest->end;
    if (line.begin < line.end && line.end[-1] == '\r')
        line.end--;
    return line;
}

/* Places around `at`, in the line of `text` that holds it. The two ends lie before the LF or CRLF. */
const char *ff_line_end(ff_span_t text, const char *at);
const char *ff_previous_line_end(ff_span_t text, const char *at);
ff_span_t ff_line_indentation(ff_span_t text, const char *at);

uint32_t ff_count_newlines(ff_span_t span);

/* The start of a span in printable ASCII, for a message: ff_span_show(span).text. */
typedef struct {
    char text[48];
} ff_shown_t;

ff_shown_t ff_span_show(ff_span_t span);

#include "mir/text.h"

bool ff_span_is_any(ff_span_t span, const char *const *strings) {
    while (*strings && !ff_span_is(span, *strings))
        strings++;
    return *strings != NULL;
}

bool ff_span_starts_any(ff_span_t span, const char *const *prefixes) {
    while (*prefixes && !ff_span_starts(span, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static const char *line_start(ff_span_t text, const char *at) {
    const char *newline = memrchr(text.begin, '\n', (size_t)(at - text.begin));
    return newline ? newline + 1 : text.begin;
}

const char *ff_line_end(ff_span_t text, const char *at) {
    return ff_span_take_line(&(ff_span_t){at, text.end}).end;
}

const char *ff_previous_line_end(ff_span_t text, const char *at) {
    const char *end = line_start(text, at);
    if (end > text.begin)
        end--;
    return end > text.begin && end[-1] == '\r' ? end - 1 : end;
}

ff_span_t ff_line_indentation(ff_span_t text, const char *at) {
    const char *start = line_start(text, at);
    return (ff_span_t){start, ff_span_trim_start((ff_span_t){start, at}).begin};
}

uint32_t ff_count_newlines(ff_span_t span) {
    uint32_t count = 0;
    for (const char *c = span.begin; c < span.end; c++)
        count += *c == '\n';
    return count;
}

ff_shown_t ff_span_show(ff_span_t span) {
    ff_shown_t shown = {0};
    size_t length = MIN(ff_span_length(span), sizeof shown.text - sizeof "...");
    for (size_t i = 0; i < length; i++)
        shown.text[i] = g_ascii_isprint(span.begin[i]) ? span.begin[i] : '?';
    if (length < ff_span_length(span))
        g_strlcat(shown.text, "...", sizeof shown.text);
    return shown;
}

#include "mir/encoding.h"

ff_span_t ff_without_byte_order_mark(ff_span_t text) {
    static const char mark[] = "\xef\xbb\xbf";
    return ff_span_starts(text, mark) ? (ff_span_t){text.begin + strlen(mark), text.end} : text;
}

const char *ff_encoding_problem(ff_span_t text) {
    if (ff_span_is_empty(text))
        return "the file is empty";
    if (ff_span_starts(text, "\xff\xfe") || ff_span_starts(text, "\xfe\xff"))
        return "the file is UTF-16; save it as UTF-8";
    return NULL;
}

char *ff_invisible_character_note(ff_span_t text) {
    static const char *const invisible[][2] = {
        {"\xc2\xa0", "a no-break space"},
        {"\xe2\x80\x8b", "a zero-width space"},
        {"\x1b[", "a terminal's colour code"},
    };
    bool is_text = !memchr(text.begin, '\0', ff_span_length(text));
    for (size_t i = 0; is_text && i < G_N_ELEMENTS(invisible); i++) {
        const char *at = memmem(text.begin, ff_span_length(text), invisible[i][0], strlen(invisible[i][0]));
        if (at)
            return g_strdup_printf("; line %u holds %s, which may be the cause",
                                   1 + ff_count_newlines((ff_span_t){text.begin, at}), invisible[i][1]);
    }
    return g_strdup("");
}

#include "report/text/escape.h"

#include <stdbool.h>
#include <string.h>

/* What a format writes for an ASCII character; NULL for nothing special. */
typedef const char *const spellings_t[128];

/* The bytes of the character at `text`, or 0 if it cannot be shown. */
static size_t printable_length(const char *text) {
    if (g_ascii_isprint(*text))
        return 1;
    gunichar character = g_utf8_get_char_validated(text, -1);
    bool is_printable = g_unichar_validate(character) && g_unichar_isprint(character);
    return is_printable ? (size_t)g_utf8_skip[(guchar)*text] : 0;
}

static const char *spelling_of(spellings_t spellings, char character) {
    return (guchar)character < 128 ? spellings[(guchar)character] : NULL;
}

static void append(GString *out, const char *text, spellings_t spellings) {
    while (*text) {
        const char *start = text;
        for (size_t length = 0; !spelling_of(spellings, *text) && (length = printable_length(text)) > 0;)
            text += length;
        g_string_append_len(out, start, text - start);
        if (!*text)
            return;
        const char *spelling = spelling_of(spellings, *text);
        if (spelling)
            g_string_append(out, spelling);
        else
            g_string_append_printf(out, "%sx%02x", spellings['\\'] ? spellings['\\'] : "\\", (guchar)*text);
        text++;
    }
}

void ff_append_printable(GString *out, const char *text) {
    static spellings_t spellings = {0};
    append(out, text, spellings);
}

void ff_append_html(GString *out, const char *text) {
    static spellings_t spellings = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    append(out, text, spellings);
}

void ff_append_csv(GString *out, const char *text) {
    static spellings_t spellings = {['"'] = "\"\"", ['\n'] = "\n"};
    /* Some spreadsheets skip blanks before they look. A name's own apostrophe is doubled, so that it is kept.
     */
    char first = text[strspn(text, " \n")];
    bool is_formula = first && strchr("=+-@'", first);
    /* Where the decimal mark is a comma, a semicolon parts fields. */
    bool is_quoted = is_formula || strpbrk(text, ",;\" \n");
    if (is_quoted)
        g_string_append(out, is_formula ? "\"'" : "\"");
    append(out, text, spellings);
    if (is_quoted)
        g_string_append_c(out, '"');
}

void ff_append_prometheus(GString *out, const char *text) {
    static spellings_t spellings = {['\\'] = "\\\\", ['"'] = "\\\"", ['\n'] = "\\n"};
    append(out, text, spellings);
}

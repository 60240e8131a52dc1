#include "tools/cli/text.h"

void ff_print_line(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = text; *at;) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        if (g_unichar_validate(character) && g_unichar_isprint(character)) {
            g_string_append_unichar(line, character);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(line, "\\x%02x", (guchar)*at++);
        }
    }
    g_string_append_c(line, '\n');
    fputs(line->str, out);
}

void ff_print_error(const char *message, const char *function) {
    if (function && *function)
        ff_print_line(stderr, "%s (in %s)", message, function);
    else
        ff_print_line(stderr, "%s", message);
}

#include "cli/text.h"

#include "report/text/escape.h"

void ff_print_line(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) line = g_string_new(NULL);
    ff_append_printable(line, text);
    g_string_append_c(line, '\n');
    fputs(line->str, out);
}

void ff_print_error(const char *message, const char *function) {
    if (function && *function)
        ff_print_line(stderr, "%s (in %s)", message, function);
    else
        ff_print_line(stderr, "%s", message);
}

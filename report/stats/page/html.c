#include "report/stats/page/html.h"

#include "proto/key.h"
#include "report/text/escape.h"

#include <inttypes.h>

enum {
    MOST_NAME_BYTES = 400,
};

/* The build makes these of page.css and page.js. */
extern const char ff_page_css[];
extern const char ff_page_js[];

void ff_html_element(GString *out, const char *tag, const char *attributes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(out, "<%s%s%s>", tag, *attributes ? " " : "", attributes);
    ff_append_html(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

void ff_html_figures(GString *out, const char *text) {
    g_autoptr(GString) grouped = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (g_str_has_prefix(at, "->")) {
            g_string_append(grouped, "\u2192");
            at++;
            continue;
        }
        g_string_append_c(grouped, *at);
        size_t digits = strspn(at, "0123456789");
        if (digits > 1 && digits % 3 == 1)
            g_string_append_c(grouped, ',');
    }
    ff_append_html(out, grouped->str);
}

void ff_html_name(GString *out, const char *name) {
    bool is_cut = strnlen(name, MOST_NAME_BYTES + 1) > MOST_NAME_BYTES;
    const char *end = is_cut ? g_utf8_find_prev_char(name, name + MOST_NAME_BYTES) : NULL;
    g_autofree char *shown = g_strndup(name, end ? (size_t)(end - name) : strnlen(name, MOST_NAME_BYTES));
    ff_append_html(out, shown);
    if (is_cut)
        g_string_append(out, "&hellip;");
}

void ff_html_card(GString *out, const char *title, int64_t value, const char *tone, const char *detail, ...) {
    va_list arguments;
    va_start(arguments, detail);
    g_autofree char *text = g_strdup_vprintf(detail, arguments);
    va_end(arguments);
    g_autofree char *number = g_strdup_printf("%" PRId64, value);
    g_string_append(out, "<div class='card'>");
    ff_html_element(out, "span", "", "%s", title);
    g_string_append_printf(out, "<strong class='%s'>", tone);
    ff_html_figures(out, number);
    g_string_append(out, "</strong><span>");
    ff_html_figures(out, text);
    g_string_append(out, "</span></div>\n");
}

void ff_html_verdict(GString *out, bool passed, const char *outcome) {
    ff_html_element(out, "p", passed ? "class='verdict good'" : "class='verdict bad'", "%s", outcome);
}

/* Nothing is fetched, and no script runs but ours, whatever a name may hold. */
static void add_policy(GString *out) {
    ff_digest_t digest = ff_digest(ff_page_js, strlen(ff_page_js));
    g_autofree char *hash = g_base64_encode(digest.bytes, sizeof digest.bytes);
    g_string_append_printf(out,
                           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
                           "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
                           hash);
}

GString *ff_html_begin(const char *command, const char *title, const char *summary) {
    GString *out = g_string_new("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
                                "<meta name='viewport' content='width=device-width, initial-scale=1'>\n");
    add_policy(out);
    g_string_append_printf(out, "<meta name='framefold-format' content='%d'>\n", FF_REPORT_FORMAT);
    ff_html_element(out, "title", "", "%s: framefold %s", title, command);
    g_string_append_printf(out, "\n<style>\n%s</style>\n</head>\n<body>\n<header>", ff_page_css);
    ff_html_element(out, "p", "class='command'", "framefold %s", command);
    ff_html_element(out, "h1", "", "%s", title);
    g_string_append(out, "<p>");
    ff_html_figures(out, summary);
    g_string_append(out, "</p></header>\n<main>\n");
    return out;
}

GString *ff_html_end(GString *out) {
    g_string_append_printf(out, "</main>\n<script>%s</script>\n</body>\n</html>\n", ff_page_js);
    return out;
}

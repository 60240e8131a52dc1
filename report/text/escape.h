/* Each function appends a name, which may hold any bytes, so that it stays text. Except where the format has
 * a way of its own, the bytes of unprintable characters and of invalid UTF-8 become \xNN. */
#pragma once

#include <glib.h>

void ff_append_printable(GString *out, const char *text);

/* For an element's content or an attribute's value, in either kind of quotes. */
void ff_append_html(GString *out, const char *text);

/* One field, quoted as in RFC 4180. What a spreadsheet would take for a formula gets a leading apostrophe. */
void ff_append_csv(GString *out, const char *text);

/* A label's value, without its quotes. */
void ff_append_prometheus(GString *out, const char *text);

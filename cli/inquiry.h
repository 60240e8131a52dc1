/* What `stats` and `diff` share: their options, the session that they read labels through, and their output.
 */
#pragma once

#include "cli/command.h"
#include "cli/place.h"
#include "client/labels.h"
#include "report/stats/formats.h"

typedef enum {
    FF_FORMAT_TEXT,
    FF_FORMAT_JSON,
    FF_FORMAT_CSV,
    FF_FORMAT_PROMETHEUS,
    FF_FORMAT_HTML,
} ff_format_t;

/* Declare it as `g_auto(ff_inquiry_t) inquiry = {0}`. */
typedef struct {
    /* The flags. A command lists `gate` and `prometheus` itself, if it has them. */
    ff_place_flags_t place;
    char *stage;
    char *top;
    char *gate;
    char *html;
    gboolean json;
    gboolean csv;
    gboolean prometheus;

    /* What ff_inquiry_begin() makes of them. */
    ff_format_t format;
    ff_query_t query;
    ff_session_options_t options;
    ff_session_t *session;
    GString *lines;  /* of CSV, not yet printed */
    GPtrArray *kept; /* what the pictures point to */
} ff_inquiry_t;

/* As ff_options_parse(), with the command's own `entries` and the common ones. */
bool ff_inquiry_parse(ff_inquiry_t *inquiry, const ff_command_t *command, char **arguments,
                      const GOptionEntry *entries, char ***operands, GError **error);

/* Checks the flags, and opens the session. `gate_option` is what the command calls its gate. */
bool ff_inquiry_begin(ff_inquiry_t *inquiry, const char *gate_option, GError **error);

/* Prints the lines of CSV if there are enough to be worth a write. */
void ff_inquiry_print_lines(ff_inquiry_t *inquiry);

/* The frames that the label keeps, as an stb_ds array that the caller frees. If they cannot be read it warns,
 * since a page is of use without them. */
ff_picture_t *ff_inquiry_pictures(ff_inquiry_t *inquiry, const char *label);

/* Prints or writes the report, which is NULL for CSV, and then the verdict. It frees both. The verdict goes
 * to standard error unless the report is text. */
bool ff_inquiry_finish(ff_inquiry_t *inquiry, GString *report, GString *verdict, GError **error);

void ff_inquiry_clear(ff_inquiry_t *inquiry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_inquiry_t, ff_inquiry_clear)

/* What `stats`, `diff`, `export` and `import` share: their options, the session that they read labels
 * through, and their output.
 */
#pragma once

#include "cli/command.h"
#include "cli/place.h"
#include "client/labels.h"
#include "report/stats/formats.h"

/* Declare it as `g_auto(ff_label_report_t) request = {0}`. */
typedef struct {
    /* The flags. A command lists `gate`, `prometheus` and `markdown` itself, if it has them. */
    ff_place_flags_t place;
    char *stage;
    char *top;
    char *gate;
    char *html;
    char *output; /* of `export` */
    gboolean json;
    gboolean csv;
    gboolean prometheus;
    gboolean markdown;

    /* What ff_label_report_begin() makes of them. */
    ff_query_t query;
    ff_session_options_t options;
    ff_session_t *session; /* NULL until a label is needed */
    GString *lines;        /* of CSV, not yet printed */
} ff_label_report_t;

/* As ff_options_parse(), with the command's own `entries` and the common ones. */
bool ff_label_report_parse(ff_label_report_t *request, const ff_command_t *command, char **arguments,
                           const GOptionEntry *entries, char ***operands, GError **error);

/* Checks the flags. `gate_option` is what the command calls its gate. */
bool ff_label_report_begin(ff_label_report_t *request, const char *gate_option, GError **error);

/* The file that the command writes, or NULL. */
const char *ff_label_report_file(const ff_label_report_t *request);

/* Opens the session, unless it is open. */
bool ff_label_report_connect(ff_label_report_t *request, GError **error);

ff_label_reader_t *ff_label_report_open_label(ff_label_report_t *request, const char *label, GError **error);

/* Prints the lines of CSV if there are enough to be worth a write. */
void ff_label_report_print_lines(ff_label_report_t *request);

/* A label as it is read. Declare it as `g_auto(ff_label_stream_t) stream = {0}`. */
typedef struct {
    ff_label_reader_t *reader;
    const ff_label_function_t *function; /* NULL at the end */
    ff_picture_t *pictures;              /* stb_ds array, for a page: the frames that the label keeps */
    GPtrArray *kept;                     /* what they point to */

    /* In place of a reader. */
    ff_entry_t *entries; /* stb_ds array, in a label's order */
    ff_label_function_t current;
} ff_label_stream_t;

/* Reads the first function. If the pictures cannot be read it warns, since a page is of use without them. */
bool ff_label_stream_open(ff_label_stream_t *stream, ff_label_report_t *request, const char *label,
                          GError **error);

/* The same of a list of entries, whose names it borrows. */
void ff_label_stream_open_entries(ff_label_stream_t *stream, const GPtrArray *entries);

bool ff_label_stream_advance(ff_label_stream_t *stream, GError **error);
void ff_label_stream_clear(ff_label_stream_t *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_label_stream_t, ff_label_stream_clear)

/* Prints or writes the report, which is NULL for CSV, and then the verdict. It frees both. The verdict goes
 * to standard error unless the report is text. */
bool ff_label_report_finish(ff_label_report_t *request, GString *report, GString *verdict, GError **error);

void ff_label_report_clear(ff_label_report_t *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_label_report_t, ff_label_report_clear)

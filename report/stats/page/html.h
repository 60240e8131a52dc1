/* The parts of a page. Each function appends markup, and escapes all text that it is given. */
#pragma once

#include "report/stats/formats.h"
#include "report/stats/sheet.h"

/* html.c ------------------------------------------------------------------------------------------------- */

GString *ff_html_begin(const char *command, const char *title, const char *summary);
GString *ff_html_end(GString *out);

/* <tag attributes>text</tag>. The tag and the attributes are markup. */
G_GNUC_PRINTF(4, 5)
void ff_html_element(GString *out, const char *tag, const char *attributes, const char *format, ...);

/* As text, with the digits of long numbers grouped. For figures only: a name must stay as it is. */
void ff_html_figures(GString *out, const char *text);

/* Cut, so that no name can make a page large. */
void ff_html_name(GString *out, const char *name);

/* A headline figure. `tone` is "", "good" or "bad". */
G_GNUC_PRINTF(5, 6)
void ff_html_card(GString *out, const char *title, int64_t value, const char *tone, const char *detail, ...);

void ff_html_verdict(GString *out, bool passed, const char *outcome);

/* html_table.c ------------------------------------------------------------------------------------------- */

/* Destroys the table, and adds nothing for one without rows. A long one gets filters and shows some rows at a
 * time. So does one with a `choice`, which says which rows were kept if some were left out.
 *
 * `drawn` is an stb_ds array of the entries that have a picture. That of the Nth has the id `picture-N`, and
 * the function's rows link to it. */
void ff_html_table(GString *out, ff_sheet_t *table, const char *choice, const ff_entry_t **drawn);

/* histogram.c -------------------------------------------------------------------------------------------- */

typedef struct {
    const char *name; /* markup */
    const char *tone; /* a class of page.css: "old", "new", "good" or "bad" */
    const ff_distribution_t *distribution;
} ff_series_t;

/* Of sizes in bytes, without the zeros. It adds nothing if there are no others. */
void ff_html_histogram(GString *out, const char *title, const ff_series_t *series, size_t count);

/* picture.c ---------------------------------------------------------------------------------------------- */

/* The picture, of the same function as `entry`, at the first stage at which its frame has this size; or NULL.
 * A later stage shows what an earlier one laid out as mere blocks. */
const ff_picture_t *ff_picture_find(const ff_picture_t *pictures, const ff_entry_t *entry, uint64_t frame);

/* Opens a <details> element, which the caller closes. */
void ff_html_begin_picture(GString *out, const ff_entry_t *entry, const char *figures, bool is_open);

/* Runs the passes on the body, and draws the frame; or says why it cannot. */
void ff_html_picture(GString *out, const ff_picture_t *picture);

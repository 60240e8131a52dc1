/* The ways to show a finished ff_stats_t or ff_diff_t. docs/statistics.md describes each.
 *
 * Names may hold any bytes, and stay text in every format. The caller frees what is returned. */
#pragma once

#include "report/explain/explain.h"
#include "report/stats/diff.h"
#include "report/stats/stats.h"

/* Text for a terminal, with what is unprintable as \xNN. The verdicts are empty if there is no gate. */
GString *ff_stats_text(const ff_stats_t *stats);
GString *ff_stats_verdict(const ff_stats_t *stats);
GString *ff_diff_text(const ff_diff_t *diff);
GString *ff_diff_verdict(const ff_diff_t *diff);

GString *ff_diff_markdown(const ff_diff_t *diff);

/* One line. */
GString *ff_stats_json(const ff_stats_t *stats);
GString *ff_diff_json(const ff_diff_t *diff);

GString *ff_stats_prometheus(const ff_stats_t *stats);

/* CSV has a line for every row, so it is appended a function at a time, as they are read. */
void ff_stats_csv_header(GString *out);
void ff_stats_csv_rows(GString *out, const char *label, const ff_row_t *rows);
void ff_diff_csv_header(GString *out);
void ff_diff_csv_rows(GString *out, const ff_row_pair_t *pairs);

/* A function whose frame a page can draw. It owns nothing. */
typedef struct {
    const ff_entry_t *entry;
    GBytes *body;
    ff_recipe_t recipe;
    GBytes *variables; /* as in proto/variables.h; may be NULL */
} ff_picture_t;

/* A whole page. The pictures are stb_ds arrays, the largest frame first; those that matter are drawn. */
GString *ff_stats_page(const ff_stats_t *stats, const ff_picture_t *pictures);
GString *ff_diff_page(const ff_diff_t *diff, const ff_picture_t *a, const ff_picture_t *b);

/* A sheet is a table that can be shown as text or in a page. It is filled a row at a time, and each cell
 * names its column, so a column's title and values stand in one place. Every row must have the same columns.
 * A column of numbers that are all unknown is not shown. */
#pragma once

#include "report/stats/ranking.h"

typedef enum {
    FF_COLUMN_TEXT,
    FF_COLUMN_CHOICE,   /* text with few values, by which a page can filter */
    FF_COLUMN_FUNCTION, /* names as the linker knows them; they are shown demangled */
    FF_COLUMN_NUMBER,
    FF_COLUMN_CHANGE, /* a number with a sign, where less is better */
    FF_COLUMN_GAIN,   /* and where more is */
} ff_column_kind_t;

typedef struct {
    const char *title;   /* a constant, in ASCII */
    const char *heading; /* constants for a page, which has room for more words; each may be NULL */
    const char *unit;
    ff_column_kind_t kind;
    bool is_shown;
} ff_column_t;

typedef struct {
    char **cells;
    const ff_entry_t *entry; /* that it is of, if any */
    bool is_earlier;         /* the function has a later stage */
} ff_sheet_row_t;

/* The arrays are stb_ds arrays. */
typedef struct {
    char *title;
    uint64_t left_out; /* rows that did not fit */
    ff_column_t *columns;
    ff_sheet_row_t *rows;
} ff_sheet_t;

G_GNUC_PRINTF(1, 2) ff_sheet_t *ff_sheet_new(const char *title, ...);
void ff_sheet_destroy(ff_sheet_t *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_sheet_t, ff_sheet_destroy)

ff_sheet_row_t *ff_sheet_row(ff_sheet_t *table);

/* These add a cell to the last row. Any value may be FF_UNKNOWN. */
G_GNUC_PRINTF(4, 5)
void ff_sheet_cell(ff_sheet_t *table, const char *column, ff_column_kind_t kind, const char *format, ...);
void ff_sheet_number(ff_sheet_t *table, const char *column, int64_t value);
void ff_sheet_change(ff_sheet_t *table, const char *column, ff_measure_t measure, int64_t old, int64_t new);
void ff_sheet_change_percent(ff_sheet_t *table, const char *column, ff_measure_t measure, int64_t old,
                             int64_t new);

/* Of the column of the last cell. */
void ff_sheet_describe(ff_sheet_t *table, const char *heading, const char *unit);

/* A number of bytes per lane, with its heading on a page. */
void ff_sheet_bytes(ff_sheet_t *table, const char *column, const char *heading, int64_t value);

/* A cell for each measure that has the traits. */
void ff_sheet_measures(ff_sheet_t *table, unsigned traits, const int64_t values[FF_MEASURE_COUNT]);

/* Adds a row for each item: the cells of `add_figures`, which may be NULL, and then its names. */
typedef void (*ff_figures_fn)(ff_sheet_t *table, const ff_ranked_t *item);
ff_sheet_t *ff_sheet_add_ranking(ff_sheet_t *table, const ff_ranking_t *ranking, ff_figures_fn add_figures);

void ff_sheet_hide(ff_sheet_t *table, const char *column);

/* Removes the columns that are not shown. */
void ff_sheet_finish(ff_sheet_t *table);

/* After an empty line. A table without rows adds nothing. It destroys the table. */
void ff_sheet_append_text(GString *out, ff_sheet_t *table);

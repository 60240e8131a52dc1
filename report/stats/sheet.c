#include "report/stats/sheet.h"

#include "report/explain/names.h"
#include "report/stats/words.h"
#include "report/text/escape.h"

#include <inttypes.h>

#define NO_VALUE "-"

ff_sheet_t *ff_sheet_new(const char *title, ...) {
    ff_sheet_t *table = g_new0(ff_sheet_t, 1);
    va_list arguments;
    va_start(arguments, title);
    table->title = g_strdup_vprintf(title, arguments);
    va_end(arguments);
    return table;
}

void ff_sheet_destroy(ff_sheet_t *table) {
    FF_EACH (row, table->rows) {
        FF_EACH (cell, row->cells)
            g_free(*cell);
        arrfree(row->cells);
    }
    arrfree(table->rows);
    arrfree(table->columns);
    g_free(table->title);
    g_free(table);
}

ff_sheet_row_t *ff_sheet_row(ff_sheet_t *table) {
    arrput(table->rows, (ff_sheet_row_t){0});
    return &arrlast(table->rows);
}

void ff_sheet_cell(ff_sheet_t *table, const char *column, ff_column_kind_t kind, const char *format, ...) {
    if (FF_COUNT(table->rows) == 1)
        arrput(table->columns,
               ((ff_column_t){.title = column, .kind = kind, .is_shown = kind < FF_COLUMN_NUMBER}));
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table->columns[FF_COUNT(arrlast(table->rows).cells)].is_shown |= !g_str_equal(text, NO_VALUE);
    arrput(arrlast(table->rows).cells, text);
}

void ff_sheet_number(ff_sheet_t *table, const char *column, int64_t value) {
    if (value == FF_UNKNOWN)
        ff_sheet_cell(table, column, FF_COLUMN_NUMBER, NO_VALUE);
    else
        ff_sheet_cell(table, column, FF_COLUMN_NUMBER, "%" PRId64, value);
}

void ff_sheet_describe(ff_sheet_t *table, const char *heading, const char *unit) {
    ff_column_t *column = &table->columns[FF_COUNT(arrlast(table->rows).cells) - 1];
    column->heading = heading;
    column->unit = unit;
}

void ff_sheet_bytes(ff_sheet_t *table, const char *column, const char *heading, int64_t value) {
    ff_sheet_number(table, column, value);
    ff_sheet_describe(table, heading, ff_unit_words(FF_MEASURE_SCRATCH));
}

static ff_column_kind_t change_kind(ff_measure_t measure) {
    return ff_measures[measure].worse == FF_MORE_IS_WORSE ? FF_COLUMN_CHANGE : FF_COLUMN_GAIN;
}

void ff_sheet_change(ff_sheet_t *table, const char *column, ff_measure_t measure, int64_t old, int64_t new) {
    if (old == FF_UNKNOWN || new == FF_UNKNOWN)
        ff_sheet_cell(table, column, change_kind(measure), NO_VALUE);
    else
        ff_sheet_cell(table, column, change_kind(measure), "%s%" PRId64, new > old ? "+" : "", new - old);
    ff_sheet_describe(table, NULL, ff_unit_words(measure));
}

void ff_sheet_change_percent(ff_sheet_t *table, const char *column, ff_measure_t measure, int64_t old,
                             int64_t new) {
    ff_sheet_cell(table, column, change_kind(measure), "%s", ff_percent_change(old, new).text);
    ff_sheet_describe(table, NULL, "percent");
}

void ff_sheet_measures(ff_sheet_t *table, unsigned traits, const int64_t values[FF_MEASURE_COUNT]) {
    FF_EACH_MEASURE (measure, traits) {
        const ff_measure_info_t *info = &ff_measures[measure];
        if (info->unit == FF_UNIT_FLAG && values[measure] != FF_UNKNOWN)
            ff_sheet_cell(table, info->heading, FF_COLUMN_NUMBER, values[measure] ? "yes" : "no");
        else
            ff_sheet_number(table, info->heading, values[measure]);
        ff_sheet_describe(table, ff_heading(measure),
                          info->unit == FF_UNIT_FLAG ? NULL : ff_unit_words(measure));
    }
}

ff_sheet_t *ff_sheet_add_ranking(ff_sheet_t *table, const ff_ranking_t *ranking, ff_figures_fn add_figures) {
    FF_EACH (item, ranking->items) {
        const ff_entry_t *entry = item->row.entry;
        *ff_sheet_row(table) = (ff_sheet_row_t){.entry = entry, .is_earlier = !item->row.is_latest};
        if (add_figures)
            add_figures(table, item);
        ff_sheet_cell(table, "stage", FF_COLUMN_CHOICE, "%s", ff_stage_name(entry->stage));
        ff_sheet_cell(table, "GPU", FF_COLUMN_CHOICE, "%s", ff_gpu_title(entry->gpu));
        ff_sheet_cell(table, "module", FF_COLUMN_TEXT, "%s", entry->module);
        ff_sheet_cell(table, "function", FF_COLUMN_FUNCTION, "%s", entry->function);
    }
    table->left_out = ranking->count - FF_COUNT(ranking->items);
    return table;
}

void ff_sheet_hide(ff_sheet_t *table, const char *column) {
    FF_EACH (each, table->columns)
        each->is_shown &= !g_str_equal(each->title, column);
}

void ff_sheet_finish(ff_sheet_t *table) {
    for (uint32_t column = FF_COUNT(table->columns); column-- > 0;) {
        if (table->columns[column].is_shown)
            continue;
        FF_EACH (row, table->rows) {
            g_free(row->cells[column]);
            arrdel(row->cells, column);
        }
        arrdel(table->columns, column);
    }
}

/* Makes the cell printable, and returns its width. */
static long prepare(char **cell, ff_column_kind_t kind) {
    g_autofree char *text = kind == FF_COLUMN_FUNCTION ? ff_demangle(*cell) : g_strdup(*cell);
    GString *printable = g_string_new(NULL);
    ff_append_printable(printable, text);
    g_free(*cell);
    *cell = g_string_free(printable, FALSE);
    return g_utf8_strlen(*cell, -1);
}

static void append_cell(GString *out, const ff_sheet_t *table, uint32_t column, const char *text,
                        long width) {
    int padding = (int)(width - g_utf8_strlen(text, -1));
    bool is_last = column + 1 == FF_COUNT(table->columns);
    if (table->columns[column].kind >= FF_COLUMN_NUMBER)
        g_string_append_printf(out, "  %*s%s", padding, "", text);
    else
        g_string_append_printf(out, "  %s%*s", text, is_last ? 0 : padding, "");
    if (is_last)
        g_string_append_c(out, '\n');
}

void ff_sheet_append_text(GString *out, ff_sheet_t *table) {
    g_autoptr(ff_sheet_t) owned = table;
    ff_sheet_finish(table);
    uint32_t count = FF_COUNT(owned->columns);
    if (count == 0)
        return;
    g_autofree long *widths = g_new0(long, count);
    g_string_append_printf(out, "\n%s\n", table->title);
    for (uint32_t column = 0; column < count; column++) {
        widths[column] = (long)strlen(table->columns[column].title);
        FF_EACH (row, table->rows) {
            long width = prepare(&row->cells[column], table->columns[column].kind);
            widths[column] = MAX(widths[column], width);
        }
        append_cell(out, table, column, table->columns[column].title, widths[column]);
    }
    FF_EACH (row, table->rows)
        for (uint32_t column = 0; column < count; column++)
            append_cell(out, table, column, row->cells[column], widths[column]);
    if (table->left_out > 0)
        g_string_append_printf(out, "  and %" PRIu64 " more\n", table->left_out);
}

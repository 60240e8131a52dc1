/* Tables are whole in the markup, so they can be read without the script, which sorts and filters their rows.
 */
#include "report/explain/names.h"
#include "report/stats/page/html.h"

#include <inttypes.h>

enum {
    ROWS_AT_FIRST = 15, /* of a large table; hidden rows cost no layout */
};

static const char *const classes[] = {
    [FF_COLUMN_TEXT] = "text",     [FF_COLUMN_CHOICE] = "choice", [FF_COLUMN_FUNCTION] = "function",
    [FF_COLUMN_NUMBER] = "number", [FF_COLUMN_CHANGE] = "number", [FF_COLUMN_GAIN] = "number",
};

/* Functions come first in a page, where a long name can be cut; text has them last. */
static uint32_t column_at(const ff_sheet_t *table, uint32_t place) {
    uint32_t count = FF_COUNT(table->columns);
    uint32_t names = 0;
    while (names < count && table->columns[count - 1 - names].kind < FF_COLUMN_NUMBER)
        names++;
    return place < names ? count - 1 - place : place - names;
}

/* The picture of this stage if there is one, or else the function's first; or -1. */
static int picture_of(const ff_entry_t *entry, const ff_entry_t **drawn) {
    int found = -1;
    for (uint32_t i = 0; entry && i < FF_COUNT(drawn); i++) {
        if (g_str_equal(drawn[i]->function, entry->function) &&
            g_str_equal(drawn[i]->module, entry->module) && g_str_equal(drawn[i]->gpu, entry->gpu) &&
            g_str_equal(drawn[i]->corpus, entry->corpus) && (found < 0 || drawn[i]->stage == entry->stage))
            found = (int)i;
    }
    return found;
}

static void add_function(GString *out, const char *name, int picture) {
    g_autofree char *demangled = ff_demangle(name);
    g_string_append(out, "<td class='function' title='");
    ff_html_name(out, name);
    if (picture < 0)
        g_string_append(out, "'><span>");
    else
        g_string_append_printf(out, "'><a href='#picture-%d'>", picture);
    ff_html_name(out, demangled);
    g_string_append(out, picture < 0 ? "</span>" : "</a>");
}

static const char *tone_of(const char *number, ff_column_kind_t kind) {
    if (g_str_equal(number, "-"))
        return " faint absent";
    if (g_str_equal(number, "yes"))
        return " bad";
    bool rose = g_str_equal(number, "was 0") || *number == '+';
    bool fell = *number == '-';
    if (kind != FF_COLUMN_NUMBER && (rose || fell))
        return rose == (kind == FF_COLUMN_CHANGE) ? " bad" : " good";
    return strpbrk(number, "123456789") || g_str_equal(number, "grew") ? "" : " faint";
}

static void add_cell(GString *out, const char *text, ff_column_kind_t kind, int picture) {
    if (kind == FF_COLUMN_FUNCTION) {
        add_function(out, text, picture);
    } else if (kind >= FF_COLUMN_NUMBER) {
        g_string_append_printf(out, "<td class='number%s'>", tone_of(text, kind));
        ff_html_figures(out, text);
    } else {
        g_string_append_printf(out, "<td class='%s'>", classes[kind]);
        ff_html_name(out, text);
    }
    g_string_append(out, "</td>");
}

static void add_grid(GString *out, ff_sheet_t *table, const ff_entry_t **drawn) {
    ff_sheet_finish(table);
    uint32_t count = FF_COUNT(table->columns);
    g_string_append(out, "<div class='scroll'><table>\n<thead><tr>");
    for (uint32_t place = 0; place < count; place++) {
        const ff_column_t *column = &table->columns[column_at(table, place)];
        g_string_append_printf(out, "<th scope='col' class='%s'>", classes[column->kind]);
        ff_html_element(out, "button", "type='button'", "%s",
                        column->heading ? column->heading : column->title);
        if (column->unit)
            ff_html_element(out, "small", "", "%s", column->unit);
        g_string_append(out, "</th>");
    }
    g_string_append(out, "</tr></thead>\n<tbody>\n");
    FF_EACH (row, table->rows) {
        g_string_append_printf(out, "<tr%s%s>", row->is_earlier ? " class='earlier'" : "",
                               row - table->rows >= ROWS_AT_FIRST ? " hidden" : "");
        int picture = picture_of(row->entry, drawn);
        for (uint32_t place = 0; place < count; place++) {
            uint32_t column = column_at(table, place);
            add_cell(out, row->cells[column], table->columns[column].kind, picture);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
}

static void add_cut(GString *out, const ff_sheet_t *table, const char *choice) {
    if (table->left_out == 0)
        return;
    uint32_t kept = FF_COUNT(table->rows);
    g_autofree char *note =
        g_strdup_printf("This page holds %u of %" PRIu64 " records: %s. --csv gives them all.", kept,
                        kept + table->left_out, choice);
    g_string_append(out, "<p class='note cut'>");
    ff_html_figures(out, note);
    g_string_append(out, "</p>\n");
}

void ff_html_table(GString *out, ff_sheet_t *table, const char *choice, const ff_entry_t **drawn) {
    g_autoptr(ff_sheet_t) owned = table;
    if (FF_COUNT(owned->rows) == 0)
        return;
    bool is_large = choice || FF_COUNT(table->rows) > ROWS_AT_FIRST;
    /* No row of a long list repeats another, so none is to be hidden at first. */
    FF_EACH (row, table->rows)
        row->is_earlier &= choice || !is_large;
    g_string_append_printf(
        out, is_large ? "<section class='large' data-rows='%d'><div class='heading'>" : "<section>",
        ROWS_AT_FIRST);
    ff_html_element(out, "h2", "", "%s", table->title);
    if (is_large)
        g_string_append(out,
                        "<input type='search' autocomplete='off' placeholder='Filter by function or module' "
                        "aria-label='Filter by function or module'></div>\n");
    add_cut(out, table, choice ? choice : "the head of the list");
    add_grid(out, table, drawn);
    if (is_large)
        g_string_append(
            out, "<p class='note'><output></output> <button type='button' class='more' hidden>Show more"
                 "</button><noscript>Without scripts, only the first rows show.</noscript></p>");
    g_string_append(out, "</section>\n");
}

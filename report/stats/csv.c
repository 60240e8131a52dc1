#include "report/explain/names.h"
#include "report/stats/formats.h"
#include "report/text/escape.h"

#define NAME_COLUMNS "module,function,demangled,gpu,stage,latest,status"

static void add_text(GString *out, const char *text) {
    g_string_append_c(out, ',');
    ff_append_csv(out, text);
}

/* One of ours, which needs no escapes. */
static void add_word(GString *out, const char *word) {
    g_string_append(g_string_append_c(out, ','), word);
}

/* printf would take most of the time of a large report. */
static void add_value(GString *out, int64_t value) {
    char digits[sizeof ",9223372036854775807"];
    char *end = digits + sizeof digits;
    char *start = end;
    for (bool more = value != FF_UNKNOWN; more; more = value > 0) {
        *--start = (char)('0' + value % 10);
        value /= 10;
    }
    *--start = ',';
    g_string_append_len(out, start, end - start);
}

/* The fields that all rows of a function share. */
static GString *names_of(const ff_entry_t *entry) {
    GString *names = g_string_new(NULL);
    g_autofree char *demangled = ff_demangle(entry->function);
    add_text(names, entry->module);
    add_text(names, entry->function);
    add_text(names, demangled);
    add_text(names, entry->gpu);
    return names;
}

static void begin_line(GString *out, const GString *names, ff_stage_t stage, bool is_latest,
                       const char *status) {
    g_string_append_c(out, '0' + FF_REPORT_FORMAT);
    g_string_append_len(out, names->str, (gssize)names->len);
    add_word(out, ff_stage_name(stage));
    add_value(out, is_latest);
    add_word(out, status);
}

void ff_stats_csv_header(GString *out) {
    g_string_append(out, "format," NAME_COLUMNS);
    FF_EACH_MEASURE (measure, 0)
        g_string_append_printf(out, "%s,%s%s", measure == FF_FIRST_LATER_MEASURE ? ",corpus,label" : "",
                               ff_measures[measure].name,
                               measure == FF_MEASURE_SCRATCH_PLAIN ? ",tuning" : "");
    g_string_append_c(out, '\n');
}

void ff_stats_csv_rows(GString *out, const char *label, const ff_row_t *rows) {
    g_autoptr(GString) names = FF_COUNT(rows) ? names_of(rows->entry) : NULL;
    FF_EACH (row, rows) {
        begin_line(out, names, row->entry->stage, row->is_latest, row->entry->failed ? "error" : "ok");
        FF_EACH_MEASURE (measure, 0) {
            if (measure == FF_FIRST_LATER_MEASURE) {
                add_text(out, row->entry->corpus);
                add_text(out, label);
            }
            add_value(out, row->values[measure]);
            if (measure == FF_MEASURE_SCRATCH_PLAIN)
                add_text(out, row->tuning ? row->tuning : "");
        }
        g_string_append_c(out, '\n');
    }
}

void ff_diff_csv_header(GString *out) {
    g_string_append(out, "format," NAME_COLUMNS);
    FF_EACH_MEASURE (measure, 0)
        g_string_append_printf(out, "%s,%s_a,%s_b",
                               measure == FF_FIRST_LATER_MEASURE ? ",corpus_a,corpus_b" : "",
                               ff_measures[measure].name, ff_measures[measure].name);
    g_string_append_c(out, '\n');
}

static const char *status_of(const ff_row_pair_t *pair) {
    if (!pair->rows[FF_SIDE_A])
        return "only-b";
    if (!pair->rows[FF_SIDE_B])
        return "only-a";
    return ff_pair_is_comparable(pair) ? "ok" : "error";
}

void ff_diff_csv_rows(GString *out, const ff_row_pair_t *pairs) {
    g_autoptr(GString) names = FF_COUNT(pairs) ? names_of(ff_pair_row(pairs)->entry) : NULL;
    FF_EACH (pair, pairs) {
        begin_line(out, names, ff_pair_row(pair)->entry->stage, pair->is_latest, status_of(pair));
        FF_EACH_MEASURE (measure, 0) {
            for (ff_diff_side_t side = 0; measure == FF_FIRST_LATER_MEASURE && side < FF_SIDES; side++)
                add_text(out, pair->rows[side] ? pair->rows[side]->entry->corpus : "");
            for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
                add_value(out, pair->rows[side] ? pair->rows[side]->values[measure] : FF_UNKNOWN);
        }
        g_string_append_c(out, '\n');
    }
}

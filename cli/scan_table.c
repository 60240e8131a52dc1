#include "cli/scan_table.h"

#include "cli/text.h"
#include "report/explain/names.h"
#include "report/stats/sheet.h"
#include "report/stats/stats.h"
#include "report/stats/words.h"

#include <inttypes.h>

enum {
    MAX_NAME_BYTES = 120 /* a template's name may run to thousands */
};

typedef struct {
    int64_t kernels, with_scratch, dynamic, spilling, scratch, largest, tuned, plain;
} totals_t;

struct ff_scan_table {
    uint32_t top;
    GSequence *worst; /* of ff_entry_t, worst first */
    GTree *by_gpu;    /* of totals_t */
    totals_t all;
};

static int compare_gpus(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused) {
    return ff_compare_gpus(a, b);
}

static int compare_kernels(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer unused) {
    static const ff_measure_t order[] = {FF_MEASURE_SCRATCH, FF_MEASURE_DYNAMIC_STACK, FF_MEASURE_VGPR_SPILLS,
                                         FF_MEASURE_OCCUPANCY, FF_MEASURE_VGPRS};
    const ff_entry_t *a = left;
    const ff_entry_t *b = right;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        int64_t first = ff_entry_get(a, order[i]);
        int64_t second = ff_entry_get(b, order[i]);
        if (first == second)
            continue;
        if (first == FF_UNKNOWN || second == FF_UNKNOWN)
            return first == FF_UNKNOWN ? 1 : -1;
        return (first > second ? -1 : 1) * ff_measures[order[i]].worse;
    }
    int by_name = strcmp(a->function, b->function);
    return by_name ? by_name : compare_gpus(a->gpu, b->gpu, NULL);
}

ff_scan_table_t *ff_scan_table_new(uint32_t top) {
    ff_scan_table_t *table = g_new0(ff_scan_table_t, 1);
    table->top = top;
    table->worst = g_sequence_new(g_free);
    table->by_gpu = g_tree_new_full(compare_gpus, NULL, g_free, g_free);
    return table;
}

void ff_scan_table_destroy(ff_scan_table_t *table) {
    g_sequence_free(table->worst);
    g_tree_unref(table->by_gpu);
    g_free(table);
}

static void count(totals_t *totals, const ff_entry_t *entry) {
    int64_t scratch = MAX(ff_entry_get(entry, FF_MEASURE_SCRATCH), 0);
    bool is_dynamic = ff_entry_get(entry, FF_MEASURE_DYNAMIC_STACK) > 0;
    totals->kernels++;
    totals->with_scratch += scratch > 0 || is_dynamic;
    totals->dynamic += is_dynamic;
    totals->spilling += ff_entry_get(entry, FF_MEASURE_VGPR_SPILLS) > 0;
    totals->scratch += scratch;
    totals->tuned += entry->tuning != NULL;
    totals->plain += MAX(ff_entry_plain_scratch(entry), 0);
    totals->largest = MAX(totals->largest, scratch);
}

void ff_scan_table_add(ff_scan_table_t *table, const ff_built_kernel_t *kernel) {
    const ff_entry_t *entry = &kernel->entry;
    totals_t *totals = g_tree_lookup(table->by_gpu, entry->gpu);
    if (!totals)
        g_tree_insert(table->by_gpu, g_strdup(entry->gpu), totals = g_new0(totals_t, 1));
    count(totals, entry);
    count(&table->all, entry);
    g_sequence_insert_sorted(table->worst, ff_entry_copy(entry), compare_kernels, NULL);
    if (table->all.kernels > table->top)
        g_sequence_remove(g_sequence_iter_prev(g_sequence_get_end_iter(table->worst)));
}

static void add_kernel_row(gpointer kernel, gpointer sheet) {
    const ff_entry_t *entry = kernel;
    int64_t scratch = ff_entry_get(entry, FF_MEASURE_SCRATCH);
    ff_sheet_row(sheet);
    if (ff_entry_get(entry, FF_MEASURE_DYNAMIC_STACK) > 0)
        ff_sheet_cell(sheet, "scratch", FF_COLUMN_NUMBER, "%" PRId64 "+dynamic", scratch);
    else
        ff_sheet_number(sheet, "scratch", scratch);
    static const ff_measure_t shown[] = {FF_MEASURE_VGPRS, FF_MEASURE_VGPR_SPILLS, FF_MEASURE_LDS,
                                         FF_MEASURE_OCCUPANCY};
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        ff_sheet_number(sheet, ff_measures[shown[i]].heading, ff_entry_get(entry, shown[i]));
    ff_sheet_cell(sheet, "GPU", FF_COLUMN_TEXT, "%s", entry->gpu);
    ff_sheet_cell(sheet, "file", FF_COLUMN_TEXT, "%s", entry->module);
    g_autofree char *name = ff_demangle(entry->function);
    ff_sheet_cell(sheet, "kernel", FF_COLUMN_TEXT, "%.*s%s", MAX_NAME_BYTES, name,
                  strlen(name) > MAX_NAME_BYTES ? "..." : "");
}

static gboolean add_totals_row(gpointer gpu, gpointer value, gpointer sheet) {
    const totals_t *totals = value;
    ff_sheet_row(sheet);
    ff_sheet_cell(sheet, "GPU", FF_COLUMN_TEXT, "%s", (const char *)gpu);
    ff_sheet_number(sheet, "kernels", totals->kernels);
    ff_sheet_number(sheet, "with scratch", totals->with_scratch);
    ff_sheet_number(sheet, "dynamic stack", totals->dynamic);
    ff_sheet_number(sheet, "spill VGPRs", totals->spilling);
    ff_sheet_number(sheet, "largest scratch", totals->largest);
    ff_sheet_number(sheet, "total scratch", totals->scratch);
    return false;
}

void ff_scan_table_print(const ff_scan_table_t *table) {
    g_autoptr(GString) out = g_string_new(NULL);
    size_t gpus = (size_t)g_tree_nnodes(table->by_gpu);
    g_string_append_printf(out, "%" PRId64 " kernel%s for %zu GPU%s, %" PRId64 " with scratch\n",
                           table->all.kernels, ff_plural((size_t)table->all.kernels), gpus, ff_plural(gpus),
                           table->all.with_scratch);
    if (table->all.tuned)
        ff_append_line(out, "Tuning %s took total scratch from %" PRId64 " to %" PRId64 " bytes (%s)",
                       ff_counted((uint64_t)table->all.tuned, "kernel").text, table->all.plain,
                       table->all.scratch, ff_percent_change(table->all.plain, table->all.scratch).text);
    ff_sheet_t *worst =
        ff_sheet_new("Worst kernels (scratch in bytes per lane, occupancy in waves per SIMD):");
    g_sequence_foreach(table->worst, add_kernel_row, worst);
    worst->left_out = (uint64_t)(table->all.kernels - g_sequence_get_length(table->worst));
    ff_sheet_append_text(out, worst);
    ff_sheet_t *totals = ff_sheet_new("By GPU:");
    g_tree_foreach(table->by_gpu, add_totals_row, totals);
    ff_sheet_append_text(out, totals);
    fputs(out->str, stdout);
}

#include "cli/source.h"

#include "cli/text.h"
#include "client/draft.h"
#include "client/input/files.h"
#include "compiler/objects/scan.h"
#include "proto/compression.h"
#include "report/stats/export.h"
#include "report/stats/matching.h"

#define LABEL_PREFIX "label:"

static bool exists(const char *path) {
    return g_str_equal(path, "-") || g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_plainly_a_path(const char *name) {
    return g_str_has_prefix(name, "/") || g_str_has_prefix(name, "./") || g_str_has_prefix(name, "../") ||
           g_str_has_suffix(name, "/") || g_str_equal(name, ".") || g_str_equal(name, "-");
}

/* A damaged label counts, so that it is reported and not passed over. */
static bool look_for_label(ff_label_report_t *request, const char *name, bool *is_found, GError **error) {
    /* A machine that only compares files has no store, and a session would make one. */
    g_autofree char *store = ff_session_options_store(&request->options);
    if (!request->options.broker && !g_file_test(store, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) labels =
        ff_label_report_connect(request, &failure) ? ff_labels_list(request->session, &failure) : NULL;
    for (guint i = 0; labels && i < labels->len; i++)
        *is_found |= g_str_equal(((ff_label_info_t *)labels->pdata[i])->name, name);
    return labels || !request->options.broker ||
           FF_FAIL(error, FF_ERROR_UNAVAILABLE, "%s; write ./%s for the path, which needs no broker",
                   failure->message, name);
}

bool ff_source_find(ff_source_t *source, ff_label_report_t *request, const char *operand, GError **error) {
    *source = (ff_source_t){.name = operand, .kind = FF_FROM_LABEL};
    bool is_label = false;
    if (g_str_has_prefix(operand, LABEL_PREFIX)) {
        /* A label's own name may begin so. */
        look_for_label(request, operand, &is_label, NULL);
        source->name += is_label ? 0 : strlen(LABEL_PREFIX);
        return true;
    }
    if (!exists(operand)) {
        /* Reading a label says what is wrong with it, but a mistyped path should not be called a label. */
        return !strpbrk(operand, "./") || !look_for_label(request, operand, &is_label, NULL) || is_label ||
               FF_FAIL(error, FF_ERROR_INPUT, "there is no label '%s', and no such file or folder", operand);
    }
    if (!is_plainly_a_path(operand) && !look_for_label(request, operand, &source->hides_path, error))
        return false;
    if (source->hides_path) {
        ff_print_line(stderr,
                      "framefold: warning: '%s' is both a label and a path; write " LABEL_PREFIX
                      "%s for the label, "
                      "which comes first, or ./%s for the path",
                      operand, operand, operand);
    } else if (g_file_test(operand, G_FILE_TEST_IS_DIR) || ff_is_built_file(operand)) {
        source->kind = FF_FROM_BUILD;
    } else {
        source->kind = FF_FROM_EXPORT;
    }
    return true;
}

/* `scan` numbers the namesakes in one file, as in lib.so#2. The numbers follow the order of a link. */
static void add_kernel(GPtrArray *entries, const ff_entry_t *kernel) {
    const char *sign = strrchr(kernel->module, '#');
    bool is_numbered = sign && g_ascii_string_to_unsigned(sign + 1, 10, 2, UINT32_MAX, NULL, NULL);
    g_autofree char *module = is_numbered ? g_strndup(kernel->module, sign - kernel->module) : NULL;
    ff_entry_t entry = *kernel;
    entry.module = module ? module : kernel->module;
    ff_export_add(entries, &entry, FF_STAGE_FINAL);
}

static bool is_in_object(const ff_entry_t *entry) {
    return g_str_has_suffix(entry->module, ".o") || g_str_has_suffix(entry->module, ".obj");
}

/* A build folder has a kernel in its object, and again in all that is linked from it. The object's name says
 * most. */
static void drop_linked_copies(GPtrArray *entries) {
    g_autofree uint64_t *fingerprints = g_new(uint64_t, entries->len);
    g_autoptr(GHashTable) in_objects = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < entries->len; i++) {
        fingerprints[i] = ff_kernel_fingerprint(entries->pdata[i]);
        if (is_in_object(entries->pdata[i]))
            g_hash_table_add(in_objects, &fingerprints[i]);
    }
    for (guint i = entries->len; i-- > 0;)
        if (!is_in_object(entries->pdata[i]) && g_hash_table_contains(in_objects, &fingerprints[i]))
            g_ptr_array_remove_index_fast(entries, i);
}

typedef struct {
    GPtrArray *entries;
    size_t errors;
    GError *emptiness;
} scanned_t;

static void on_kernel(const ff_built_kernel_t *kernel, void *context) {
    add_kernel(((scanned_t *)context)->entries, &kernel->entry);
}

static void on_error(const GError *error, void *context) {
    ((scanned_t *)context)->errors++;
    ff_print_line(stderr, "framefold: %s", error->message);
}

static void on_empty(const GError *reason, void *context) {
    ((scanned_t *)context)->emptiness = g_error_copy(reason);
}

static bool load_build(ff_source_t *source, GError **error) {
    scanned_t scanned = {.entries = source->entries};
    ff_scan_path(source->name, &(ff_scan_visitor_t){on_kernel, on_error, on_empty, &scanned});
    if (scanned.emptiness) {
        g_propagate_error(error, scanned.emptiness);
        return false;
    }
    drop_linked_copies(source->entries);
    return scanned.errors == 0 ||
           FF_FAIL(error, FF_ERROR_INPUT, "%s cannot be read whole, and what is unread may hold kernels",
                   source->name);
}

static void add_kernels(GPtrArray *entries, const ff_label_function_t *function) {
    g_auto(ff_rows_t) rows = {.has_stage = true, .stage = FF_STAGE_FINAL};
    ff_rows_set(&rows, function->entries, function->count);
    FF_EACH (row, rows.rows) {
        ff_entry_t entry = *row->entry;
        FF_EACH_MEASURE (measure, FF_AT_FINAL)
            if (ff_measures[measure].source == FF_SOURCE_STORED && row->values[measure] != FF_UNKNOWN &&
                measure != FF_MEASURE_SCRATCH_PLAIN)
                ff_entry_set(&entry, measure, (uint64_t)row->values[measure]);
        if (row->values[FF_MEASURE_SCRATCH] != FF_UNKNOWN)
            add_kernel(entries, &entry);
    }
}

/* Its kernels or, if it has no final figures, its frames. */
static bool load_label(ff_source_t *source, ff_label_report_t *request, GError **error) {
    g_autoptr(ff_label_reader_t) reader = ff_label_report_open_label(request, source->name, error);
    if (!reader)
        return false;
    g_autoptr(GPtrArray) frames = ff_export_new();
    for (const ff_label_function_t *function = NULL; (function = ff_label_reader_next(reader, error));) {
        add_kernels(source->entries, function);
        for (size_t i = 0; i < function->count && source->entries->len == 0; i++)
            if (function->entries[i].stage != FF_STAGE_FINAL)
                ff_export_add(frames, &function->entries[i], function->entries[i].stage);
    }
    drop_linked_copies(source->entries);
    if (source->entries->len == 0)
        g_ptr_array_extend_and_steal(source->entries, g_steal_pointer(&frames));
    return !*error && (source->entries->len > 0 ||
                       FF_FAIL(error, FF_ERROR_INPUT, "the label '%s' has no figures", source->name));
}

static bool load_export(ff_source_t *source, GError **error) {
    g_autoptr(GBytes) stored = ff_file_read(source->name, error);
    g_autoptr(GBytes) text = stored ? ff_expand(stored, error) : NULL;
    if (stored && !text)
        g_prefix_error(error, "%s: cannot read: ", source->name);
    source->entries = text ? ff_export_parse(source->name, text, error) : NULL;
    return source->entries != NULL;
}

bool ff_source_load(ff_source_t *source, ff_label_report_t *request, GError **error) {
    if (source->kind == FF_FROM_EXPORT)
        return ff_output_spares(ff_label_report_file(request), source->name, error) &&
               load_export(source, error);
    source->entries = ff_export_new();
    if (source->kind == FF_FROM_BUILD ? !load_build(source, error) : !load_label(source, request, error))
        return false;
    ff_export_finish(source->entries);
    return true;
}

bool ff_source_is_final(const ff_source_t *source) {
    for (guint i = 0; i < source->entries->len; i++)
        if (((const ff_entry_t *)source->entries->pdata[i])->stage != FF_STAGE_FINAL)
            return false;
    return true;
}

void ff_source_clear(ff_source_t *source) {
    g_clear_pointer(&source->entries, g_ptr_array_unref);
}

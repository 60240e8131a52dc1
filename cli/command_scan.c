#include "cli/json.h"
#include "cli/options.h"
#include "cli/place.h"
#include "cli/scan_table.h"
#include "cli/text.h"
#include "client/labels.h"
#include "compiler/objects/scan.h"
#include "report/explain/names.h"

enum {
    DEFAULT_TOP = 10,
    MOST_TOP = 1000000,
};

typedef struct {
    ff_scan_table_t *table;   /* NULL with --json */
    ff_label_writer_t *label; /* may be NULL */
    bool has_kernels;
    bool has_failed;
} output_t;

static json_t *json_of_measure(const ff_entry_t *entry, ff_measure_t measure) {
    int64_t value = ff_entry_get(entry, measure);
    if (value == FF_UNKNOWN)
        return json_null();
    return ff_measures[measure].unit == FF_UNIT_FLAG ? json_boolean(value) : json_integer(value);
}

static json_t *json_unless_zero(uint32_t value) {
    return value ? json_integer(value) : json_null();
}

static void print_json(const ff_built_kernel_t *kernel) {
    const ff_entry_t *entry = &kernel->entry;
    g_autofree char *demangled = ff_demangle(entry->function);
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "file", ff_json_text(kernel->file));
    json_object_set_new(object, "module", ff_json_text(entry->module));
    json_object_set_new(object, "function", ff_json_text(entry->function));
    json_object_set_new(object, "demangled", ff_json_text(demangled));
    json_object_set_new(object, "gpu", ff_json_text(entry->gpu));
    FF_EACH_MEASURE (measure, FF_AT_FINAL)
        if (ff_measures[measure].source == FF_SOURCE_STORED)
            json_object_set_new(object, ff_measures[measure].name, json_of_measure(entry, measure));
    json_object_set_new(object, "wave_size", json_unless_zero(entry->wave_size));
    json_object_set_new(object, "launch_bound", json_unless_zero(kernel->launch_bound));
    ff_json_print_line(object);
}

static void on_kernel(const ff_built_kernel_t *kernel, void *context) {
    output_t *output = context;
    output->has_kernels = true;
    if (output->table)
        ff_scan_table_add(output->table, kernel);
    else
        print_json(kernel);
    if (output->label)
        ff_label_writer_add(output->label, &kernel->entry, NULL, NULL);
}

static void on_empty(const GError *reason, G_GNUC_UNUSED void *context) {
    ff_print_error(reason->message, NULL);
}

static void on_error(const GError *error, void *context) {
    ((output_t *)context)->has_failed = true;
    ff_print_error(error->message, NULL);
}

static ff_exit_t scan(char **paths, output_t output, GError **error) {
    ff_scan_paths(paths, &(ff_scan_visitor_t){on_kernel, on_error, on_empty, &output});
    if (!output.has_kernels && !output.has_failed) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "found no kernels");
        return FF_EXIT_TROUBLE;
    }
    if (output.has_kernels && output.table)
        ff_scan_table_print(output.table);
    if (output.label && !ff_label_writer_finish(output.label, error)) {
        g_prefix_error(error, "the label is incomplete: ");
        return FF_EXIT_FAILED;
    }
    return output.has_failed ? FF_EXIT_FAILED : FF_EXIT_OK;
}

static ff_exit_t run(char **arguments, GError **error) {
    char *label_flag = NULL;
    char *top_flag = NULL;
    char **paths = NULL;
    gboolean json = false;
    ff_place_flags_t place = {0};
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"label", 0, 0, value, &label_flag, "Record the kernels for stats and diff (FRAMEFOLD_LABEL)",
         "NAME"},
        {"top", 0, 0, value, &top_flag, "List the N worst kernels; by default 10", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print a line of JSON for each kernel", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_place_options(&place), NULL};
    uint64_t top = DEFAULT_TOP;
    if (!ff_options_parse(&ff_command_scan, arguments, tables, &paths, error) ||
        !ff_option_number("--top", top_flag, 0, MOST_TOP, &top, error))
        return FF_EXIT_TROUBLE;
    const char *label = ff_option_label(label_flag);
    ff_session_options_t options = {.without_worker = true};
    if (label && (!ff_label_check_name(label, error) || !ff_place_resolve(&place, &options, error)))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_session_t) session = label ? ff_session_new(&options, error) : NULL;
    if (label && !session)
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_label_writer_t) writer = label ? ff_label_writer_new(session, label, NULL) : NULL;
    g_autoptr(ff_scan_table_t) table = json ? NULL : ff_scan_table_new((uint32_t)top);
    return scan(paths, (output_t){.table = table, .label = writer}, error);
}

const ff_command_t ff_command_scan = {
    .name = "scan",
    .arguments = "PATH...",
    .needs = "a built file or a folder",
    .purpose = "List the scratch, registers and occupancy of the kernels in built files",
    .examples = "  framefold scan libggml-hip.so\n"
                "  framefold scan build --label nightly\n"
                "  framefold scan build --json | jq -r 'select(.scratch > 0) | .demangled'",
    .run = run,
};

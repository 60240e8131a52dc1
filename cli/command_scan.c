#include "cli/kernel_output.h"
#include "cli/options.h"
#include "cli/place.h"
#include "cli/text.h"
#include "compiler/objects/scan.h"

enum {
    MOST_TOP = 1000000,
};

typedef struct {
    ff_kernel_output_t kernels;
    bool has_failed;
} output_t;

static void on_kernel(const ff_built_kernel_t *kernel, void *output) {
    ff_kernel_output_add(&((output_t *)output)->kernels, kernel, NULL);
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
    if (!output.kernels.has_kernels && !output.has_failed) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "found no kernels");
        return FF_EXIT_TROUBLE;
    }
    return ff_kernel_output_finish(&output.kernels, error) && !output.has_failed ? FF_EXIT_OK
                                                                                 : FF_EXIT_FAILED;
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
    uint64_t top = FF_DEFAULT_TOP_KERNELS;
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
    return scan(paths, (output_t){.kernels = {.table = table, .label = writer}}, error);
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

#include "cli/options.h"
#include "cli/source.h"
#include "cli/text.h"
#include "client/draft.h"
#include "report/stats/export.h"

static bool check_words(char **operands, GError **error) {
    return !operands[1] || FF_FAIL(error, FF_ERROR_USAGE,
                                   "unexpected argument '%s'; the file to write follows -o", operands[1]);
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(ff_label_report_t) request = {0};
    g_auto(ff_source_t) source = {0};
    char **operands = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
         "Write this file; by default standard output", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_place_options(&request.place), NULL};
    if (!ff_options_parse(&ff_command_export, arguments, tables, &operands, error) ||
        !check_words(operands, error) || !ff_label_report_begin(&request, NULL, error) ||
        !ff_source_find(&source, &request, operands[0], error) || !ff_source_load(&source, &request, error))
        return FF_EXIT_TROUBLE;
    g_autoptr(GString) text = ff_export_format(source.entries);
    const char *output = ff_label_report_file(&request);
    if (!output) {
        fputs(text->str, stdout);
        return FF_EXIT_OK;
    }
    if (!ff_file_replace(output, text, error))
        return FF_EXIT_TROUBLE;
    ff_print_line(stderr, "Wrote %u %s%s to %s", source.entries->len,
                  ff_source_is_final(&source) ? "kernel" : "frame", ff_plural(source.entries->len), output);
    return FF_EXIT_OK;
}

const ff_command_t ff_command_export = {
    .name = "export",
    .arguments = "LABEL|PATH [-o FILE]",
    .needs = "a label, or a built file or folder",
    .purpose = "Write a label or a build as text, to commit as a baseline",
    .examples = "  framefold export build/ -o baseline.txt\n"
                "  framefold export nightly -o nightly.txt",
    .run = run,
};

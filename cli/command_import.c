#include "cli/options.h"
#include "cli/source.h"
#include "cli/text.h"

static bool check_words(char **operands, const char *label, GError **error) {
    if (operands[1])
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", operands[1]);
    return label ? ff_label_check_name(label, error)
                 : FF_FAIL(error, FF_ERROR_USAGE, "import needs --label NAME");
}

static bool remove_if_there(ff_session_t *session, const char *name, GError **error) {
    /* A store that is not there yet has no label, and any other fault shows again in writing. */
    g_autoptr(GPtrArray) labels = ff_labels_list(session, NULL);
    for (guint i = 0; labels && i < labels->len; i++)
        if (g_str_equal(((ff_label_info_t *)labels->pdata[i])->name, name))
            return ff_label_remove(session, name, error);
    return true;
}

static bool write_label(ff_session_t *session, const char *label, const GPtrArray *entries, GError **error) {
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(session, label, error);
    for (guint i = 0; writer && i < entries->len; i++)
        ff_label_writer_add(writer, entries->pdata[i]);
    return writer && ff_label_writer_finish(writer, error);
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(ff_label_report_t) request = {0};
    g_auto(ff_source_t) source = {0};
    char **operands = NULL;
    char *flag = NULL;
    gboolean replaces = FALSE;
    const GOptionEntry entries[] = {
        {"label", 0, 0, G_OPTION_ARG_FILENAME, &flag, "The label to write (FRAMEFOLD_LABEL)", "NAME"},
        {"replace", 0, 0, G_OPTION_ARG_NONE, &replaces, "Remove what the label holds first", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_place_options(&request.place), NULL};
    if (!ff_options_parse(&ff_command_import, arguments, tables, &operands, error))
        return FF_EXIT_TROUBLE;
    const char *label = ff_option_label(flag);
    if (!check_words(operands, label, error) || !ff_label_report_begin(&request, NULL, error) ||
        !ff_source_find(&source, &request, operands[0], error) || !ff_source_load(&source, &request, error) ||
        !ff_label_report_connect(&request, error) ||
        (replaces && !remove_if_there(request.session, label, error)) ||
        !write_label(request.session, label, source.entries, error))
        return FF_EXIT_TROUBLE;
    ff_print_line(stderr, "Wrote %u %s%s to the label %s", source.entries->len,
                  ff_source_is_final(&source) ? "kernel" : "frame", ff_plural(source.entries->len), label);
    return FF_EXIT_OK;
}

const ff_command_t ff_command_import = {
    .name = "import",
    .arguments = "FILE --label NAME",
    .needs = "a file that export wrote",
    .purpose = "Read an exported file into a label",
    .examples = "  framefold import baseline.txt --label main\n"
                "  git show v1.0:baseline.txt | framefold import - --label v1.0 --replace",
    .run = run,
};

#include "cli/options.h"

#include "client/session.h"
#include "proto/threads.h"
#include "worker/worker.h"

#include <inttypes.h>
#include <string.h>

/* People type -j4, which GLib would take for the flags -j and -4. */
static char **split_attached_counts(char **arguments) {
    g_autoptr(GStrvBuilder) split = g_strv_builder_new();
    bool in_options = true;
    for (char **argument = arguments; *argument; argument++) {
        in_options = in_options && !g_str_equal(*argument, "--");
        if (in_options && g_str_has_prefix(*argument, "-j") && g_ascii_isdigit((*argument)[2]))
            g_strv_builder_add_many(split, "-j", *argument + 2, NULL);
        else
            g_strv_builder_add(split, *argument);
    }
    return g_strv_builder_end(split);
}

static bool give_help(const ff_command_t *command, GOptionContext *context, GError **error) {
    g_autofree char *program = g_strconcat("framefold ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->purpose);
    g_option_context_set_description(context, examples);
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    g_set_error_literal(error, FF_HELP, 0, g_strchomp(help));
    return false;
}

static bool check_no_value_is_empty(const GOptionEntry *const *tables, GError **error) {
    for (; *tables; tables++) {
        for (const GOptionEntry *entry = *tables; entry->long_name; entry++) {
            const char *value = entry->arg == G_OPTION_ARG_FILENAME ? *(char **)entry->arg_data : NULL;
            if (value && !*value)
                return FF_FAIL(error, FF_ERROR_USAGE, "the value of --%s is empty", entry->long_name);
        }
    }
    return true;
}

/* GLib gives each value as a copy. Holding them here tells a leak checker that they are meant to stay. */
static void keep_values(const GOptionEntry *table) {
    static GSList *kept;
    for (const GOptionEntry *entry = table; entry->long_name; entry++)
        if (entry->arg == G_OPTION_ARG_FILENAME || entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            kept = g_slist_prepend(kept, *(void **)entry->arg_data);
}

bool ff_options_parse(const ff_command_t *command, char **arguments, const GOptionEntry *const *tables,
                      char ***operands, GError **error) {
    gboolean help = FALSE;
    char **rest = NULL;
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_help_enabled(context, FALSE);
    for (const GOptionEntry *const *table = tables; *table; table++)
        g_option_context_add_main_entries(context, *table, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    g_auto(GStrv) split = split_attached_counts(arguments);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &split, &cause))
        return FF_FAIL(error, FF_ERROR_USAGE, "%s", cause->message);
    for (const GOptionEntry *const *table = tables; *table; table++)
        keep_values(*table);
    keep_values(common);
    if (help)
        return give_help(command, context, error);
    if (command->needs && !rest)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s needs %s", command->name, command->needs);
    if (!command->needs && rest)
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", rest[0]);
    if (rest)
        *operands = rest;
    return check_no_value_is_empty(tables, error);
}

bool ff_option_number(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *number,
                      GError **error) {
    if (!text || g_ascii_string_to_unsigned(text, 10, least, most, number, NULL))
        return true;
    return FF_FAIL(error, FF_ERROR_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                   option, least, most, text);
}

bool ff_option_threads(const char *text, uint32_t *threads, GError **error) {
    uint64_t count = ff_worker_default_threads();
    bool is_valid = ff_option_number("-j", text, 1, FF_MAX_WORKER_THREADS, &count, error);
    *threads = ff_threads_that_fit((uint32_t)count);
    return is_valid;
}

bool ff_option_stage(const char *text, ff_stage_t count, ff_stage_t *stage, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (*stage = 0; *stage < count; ++*stage) {
        if (g_str_equal(text, ff_stage_name(*stage)))
            return true;
        g_string_append_printf(known, "%s%s", *stage ? ", " : "", ff_stage_name(*stage));
    }
    return FF_FAIL(error, FF_ERROR_USAGE, "'%s' is not a stage; there are %s", text, known->str);
}

static bool check_gpu(const char *text, GError **error) {
    if (strlen(text) < FF_GPU_NAME_SIZE && g_regex_match_simple("^[a-z][a-z0-9-]*\\z", text, G_REGEX_RAW, 0))
        return true;
    return FF_FAIL(error, FF_ERROR_USAGE, "--mcpu takes a name such as gfx1030, not '%s'", text);
}

bool ff_option_mir(const char *stage, const char *gpu, ff_mir_options_t *options, GError **error) {
    *options = (ff_mir_options_t){.gpu = gpu, .has_stage = stage != NULL};
    return (!stage || ff_option_stage(stage, FF_STAGE_COUNT, &options->stage, error)) &&
           (!gpu || check_gpu(gpu, error));
}

char *ff_option_store(const char *flag) {
    ff_session_options_t place = {.store = flag};
    ff_session_options_add_environment(&place);
    return ff_session_options_store(&place);
}

const char *ff_option_label(const char *flag) {
    const char *label = flag ? flag : g_getenv("FRAMEFOLD_LABEL");
    return label && *label ? label : NULL;
}

bool ff_option_is_on(const char *variable) {
    const char *value = g_getenv(variable);
    return value && *value && !g_str_equal(value, "0");
}

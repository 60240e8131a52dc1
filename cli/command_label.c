#include "cli/options.h"
#include "cli/place.h"
#include "cli/text.h"
#include "client/labels.h"
#include "report/text/json.h"

#include <inttypes.h>

static char *format_time(int64_t seconds) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    return time ? g_date_time_format_iso8601(time) : g_strdup("unknown");
}

static void print_text(const ff_label_info_t *label) {
    g_autofree char *written = format_time(label->written / G_USEC_PER_SEC);
    if (label->damaged)
        ff_print_line(stdout, "%10s  %-20s  %s", "damaged", "", label->name);
    else
        ff_print_line(stdout, "%10" PRIu64 "  %-20s  %s", label->entries, written, label->name);
}

static void print_json(const ff_label_info_t *label) {
    g_autofree char *written = format_time(label->written / G_USEC_PER_SEC);
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "label", ff_json_text(label->name));
    json_object_set_new(object, "damaged", json_boolean(label->damaged));
    if (!label->damaged) {
        ff_json_set_number(object, "entries", label->entries);
        json_object_set_new(object, "written", json_string(written));
    }
    ff_json_print_line(object);
}

static ff_exit_t list(ff_session_t *session, bool json, GError **error) {
    g_autoptr(GPtrArray) labels = ff_labels_list(session, error);
    if (!labels)
        return FF_EXIT_TROUBLE;
    if (!json && labels->len == 0)
        ff_print_line(stderr, "There are no labels. 'framefold scan PATH --label NAME' records one.");
    else if (!json)
        printf("%10s  %-20s  %s\n", "entries", "last written", "label");
    for (guint i = 0; i < labels->len; i++)
        (json ? print_json : print_text)(labels->pdata[i]);
    return FF_EXIT_OK;
}

static void print_removal(const char *name, const GError *failure) {
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "label", ff_json_text(name));
    json_object_set_new(object, "removed", json_boolean(!failure));
    json_object_set_new(object, "error", ff_json_text(failure ? failure->message : NULL));
    ff_json_print_line(object);
}

static ff_exit_t remove_each(ff_session_t *session, char **names, bool json, GError **error) {
    ff_exit_t outcome = FF_EXIT_OK;
    for (char **name = names; *name; name++) {
        g_autoptr(GError) failure = NULL;
        if (!ff_label_remove(session, *name, &failure))
            outcome = FF_EXIT_FAILED;
        if (g_error_matches(failure, FF_ERROR, FF_ERROR_UNAVAILABLE)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FF_EXIT_TROUBLE;
        }
        if (json)
            print_removal(*name, failure);
        else if (failure)
            ff_print_line(stderr, "framefold: %s", failure->message);
    }
    return outcome;
}

static bool check_words(char **words, GError **error) {
    if (g_str_equal(words[0], "list"))
        return !words[1] || FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", words[1]);
    if (!g_str_equal(words[0], "remove"))
        return FF_FAIL(error, FF_ERROR_USAGE, "'%s' is neither list nor remove", words[0]);
    for (char **name = words + 1; *name; name++)
        if (!ff_label_check_name(*name, error))
            return false;
    return words[1] || FF_FAIL(error, FF_ERROR_USAGE, "label remove needs a NAME");
}

static ff_exit_t run(char **arguments, GError **error) {
    ff_place_flags_t place = {0};
    char **words = NULL;
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print a JSON object for each label", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ff_options_parse(&ff_command_label, arguments,
                          (const GOptionEntry *[]){entries, ff_place_options(&place), NULL}, &words, error))
        return FF_EXIT_TROUBLE;
    ff_session_options_t options = {.without_worker = true, .without_fallback = true};
    if (!check_words(words, error) || !ff_place_resolve(&place, &options, error))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_session_t) session = ff_session_new(&options, error);
    if (!session)
        return FF_EXIT_TROUBLE;
    return words[1] ? remove_each(session, words + 1, json, error) : list(session, json, error);
}

const ff_command_t ff_command_label = {
    .name = "label",
    .arguments = "list|remove NAME...",
    .needs = "list or remove",
    .purpose = "List or remove the labels of runs",
    .examples = "  framefold label list\n"
                "  framefold label remove monday tuesday --broker tcp://127.0.0.1:5555",
    .run = run,
};

/* `explain`. It computes in this thread, since a stored result holds no lives. */
#include "cli/options.h"
#include "cli/reading.h"
#include "cli/recipe_flags.h"
#include "cli/text.h"
#include "proto/codec.h"
#include "report/explain/names.h"

typedef struct {
    char **operands;
    char *svg;
    char *store;
    ff_reading_t reading;
    ff_recipe_flags_t recipe_flags;
    gboolean json;

    ff_recipe_t recipe;
    const char *wanted; /* NULL for every function */
    uint32_t explained;
    uint32_t folded; /* of those, into one line */
    bool failed;
    char *previous_error;
    ff_explanation_t *largest;
} explain_t;

static void clear_explain(explain_t *explain) {
    g_free(explain->previous_error);
    ff_reading_clear(&explain->reading);
    g_clear_pointer(&explain->largest, ff_explanation_destroy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(explain_t, clear_explain)

static bool parse(explain_t *explain, char **arguments, GError **error) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, none, &explain->json, "Print a line of JSON for each function", NULL},
        {"svg", 0, 0, value, &explain->svg, "Draw the frame; of several, the largest", "FILE"},
        {"store", 0, 0, value, &explain->store, "Captures of IR are kept in DIR (FRAMEFOLD_STORE)", "DIR"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_reading_options(&explain->reading),
                                    ff_recipe_options(&explain->recipe_flags), NULL};
    return ff_options_parse(&ff_command_explain, arguments, tables, &explain->operands, error);
}

static bool make_plan(explain_t *explain, GError **error) {
    if (g_strv_length(explain->operands) > 2)
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", explain->operands[2]);
    if (g_strcmp0(explain->svg, "-") == 0)
        return FF_FAIL(error, FF_ERROR_USAGE, "--svg takes a file; it cannot write to standard output");
    explain->wanted = explain->operands[1];
    if (!ff_recipe_resolve(&explain->recipe_flags, &explain->recipe, error) ||
        !ff_reading_start(&explain->reading, (char *[]){explain->operands[0], NULL}, NULL, error))
        return false;
    FF_EACH (input, explain->reading.inputs.files)
        if (!ff_output_spares(explain->svg, input->path, error))
            return false;
    return ff_reading_start_capturing(&explain->reading, explain->store, 1, error);
}

/* Such a function would get two lines of zeros. One that is asked for by name gets them. */
static bool is_folded(const explain_t *explain, const ff_explanation_t *explanation) {
    const ff_figures_t *figures = &explanation->result->figures;
    return !explain->wanted && !explanation->pieces && !figures->frame_before && !figures->lanes_before &&
           !figures->lanes_after;
}

static void print(explain_t *explain, const ff_explanation_t *explanation, const char *path) {
    if (explain->json) {
        g_autofree char *line = ff_explanation_json(explanation, path);
        puts(line);
        return;
    }
    if (is_folded(explain, explanation)) {
        explain->folded++;
        return;
    }
    if (explain->explained > explain->folded)
        putchar('\n');
    g_auto(GStrv) lines = ff_explanation_lines(explanation);
    for (char **line = lines; *line; line++)
        ff_print_line(stdout, "%s", *line);
}

static void print_folded(const explain_t *explain) {
    if (explain->explained > explain->folded)
        putchar('\n');
    ff_print_line(stdout, "%u function%s no frame at the stage captured; `framefold why` follows calls",
                  explain->folded, explain->folded == 1 ? " has" : "s have");
}

static void fail(explain_t *explain, const char *message, const char *function) {
    ff_print_error(message, function);
    explain->failed = true;
}

static void fail_at(explain_t *explain, const ff_parsed_file_t *parsed, uint32_t index, uint32_t instruction,
                    const char *cause) {
    const ff_parsed_function_t *function = &parsed->functions[index];
    g_autofree char *message =
        g_strdup_printf("%s:%u: %s", parsed->text_name, ff_parsed_line(function, instruction), cause);
    fail(explain, message, function->name);
}

static ff_explanation_t *explain_body(explain_t *explain, const ff_parsed_file_t *parsed, uint32_t index) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_function_t) function = ff_function_decode(parsed->functions[index].body, &error);
    if (function)
        return ff_explain(parsed->functions[index].name, function, explain->recipe,
                          parsed->functions[index].variables);
    fail_at(explain, parsed, index, FF_NONE, error->message);
    return NULL;
}

static void explain_function(explain_t *explain, const ff_parsed_file_t *parsed, uint32_t index) {
    const ff_parsed_function_t *function = &parsed->functions[index];
    if (function->error) {
        fail(explain, function->error, function->name);
        return;
    }
    g_autoptr(ff_explanation_t) explanation = explain_body(explain, parsed, index);
    if (!explanation)
        return;
    const ff_result_t *result = explanation->result;
    if (result->failure.text) {
        fail_at(explain, parsed, index, result->failure.instructions[0], result->failure.text);
        return;
    }
    print(explain, explanation, parsed->path);
    explain->explained++;
    if (!explain->largest || result->figures.frame_after > explain->largest->result->figures.frame_after) {
        g_clear_pointer(&explain->largest, ff_explanation_destroy);
        explain->largest = g_steal_pointer(&explanation);
    }
}

static void explain_file(explain_t *explain, const ff_input_t *input) {
    g_autoptr(ff_parsed_file_t) parsed = ff_input_load(input, &explain->reading.loader, NULL);
    if (!ff_parsed_repeats_error(parsed, &explain->previous_error) && parsed->error)
        fail(explain, parsed->error, NULL);
    for (uint32_t index = 0; index < FF_COUNT(parsed->functions); index++)
        if (!explain->wanted || ff_name_matches(parsed->functions[index].name, explain->wanted))
            explain_function(explain, parsed, index);
}

static bool draw(const explain_t *explain, GError **error) {
    g_autofree char *svg = ff_explanation_svg(explain->largest);
    g_autoptr(GString) text = g_string_new(svg);
    if (!ff_file_replace(explain->svg, text, error))
        return false;
    if (explain->explained > 1)
        ff_print_line(stderr, "%s shows the largest of %u frames, that of %s", explain->svg,
                      explain->explained, explain->largest->demangled);
    return true;
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(explain_t) explain = {0};
    if (!parse(&explain, arguments, error))
        return FF_EXIT_TROUBLE;
    if (!make_plan(&explain, error))
        return FF_EXIT_TROUBLE;
    FF_EACH (input, explain.reading.inputs.files)
        explain_file(&explain, input);
    if (explain.folded)
        print_folded(&explain);
    if (!explain.largest && !explain.failed) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s has no function%s%s", explain.operands[0],
                    explain.wanted ? " named " : "", explain.wanted ? explain.wanted : "");
        return FF_EXIT_TROUBLE;
    }
    if (explain.svg && explain.largest && !draw(&explain, error))
        return FF_EXIT_TROUBLE;
    return explain.failed ? FF_EXIT_FAILED : FF_EXIT_OK;
}

const ff_command_t ff_command_explain = {
    .name = "explain",
    .arguments = "PATH [FUNCTION]",
    .needs = "a file, a folder or -",
    .purpose = "Say why a frame is as large as it is",
    .examples = "  framefold explain kernel.mir\n"
                "  framefold explain kernel.mir bvh::intersect --svg frame.svg\n"
                "  framefold explain kernel.mir --json | jq '.objects[] | select(.at_peak)'",
    .run = run,
};

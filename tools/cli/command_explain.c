/* `explain`. It computes in this thread and uses no store, since a stored result holds no lives. */
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/options.h"
#include "tools/cli/text.h"
#include "tools/explain/names.h"
#include "tools/mir/variables.h"

typedef struct {
    char **operands;
    char *svg;
    char *passes;
    char *effort;
    char *stage;
    char *gpu;
    gboolean no_sharing;
    gboolean lives_from_markers;
    gboolean protect_strays;
    gboolean json;

    ff_mir_options_t reading;
    ff_recipe_t recipe;
    const char *wanted; /* NULL for every function */
    uint32_t explained;
    bool failed;
    ff_explanation_t *largest;
} explain_t;

static void clear_explain(explain_t *explain) {
    g_strfreev(explain->operands);
    g_free(explain->svg);
    g_free(explain->passes);
    g_free(explain->effort);
    g_free(explain->stage);
    g_free(explain->gpu);
    g_clear_pointer(&explain->largest, ff_explanation_destroy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(explain_t, clear_explain)

static bool parse(explain_t *explain, char **arguments, bool *helped, GError **error) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, none, &explain->json, "Print a line of JSON for each function", NULL},
        {"svg", 0, 0, value, &explain->svg, "Draw the frame; of several, the largest", "FILE"},
        {"passes", 0, 0, value, &explain->passes, "Run only these passes", "A,B"},
        {"effort", 0, 0, value, &explain->effort, "How long to search for a smaller frame; 10 by default",
         "N"},
        {"stage", 0, 0, value, &explain->stage, "locals, copies, sgpr-spills or vgpr-spills", "NAME"},
        {"mcpu", 0, 0, value, &explain->gpu, "The GPU, for functions that name none", "GPU"},
        {"no-sharing", 0, 0, none, &explain->no_sharing, "Let no two objects or slots share", NULL},
        {"lives-from-markers", 0, 0, none, &explain->lives_from_markers,
         "Begin a local's life at its marker, not its first use", NULL},
        {"protect-strays", 0, 0, none, &explain->protect_strays,
         "Leave alone a local used outside its markers", NULL},
        G_OPTION_ENTRY_NULL,
    };
    return ff_options_parse(&ff_command_explain, arguments, (const GOptionEntry *[]){entries, NULL},
                            &explain->operands, helped, error);
}

static bool make_plan(explain_t *explain, GError **error) {
    if (g_strv_length(explain->operands) > 2)
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", explain->operands[2]);
    if (g_strcmp0(explain->svg, "-") == 0)
        return FF_FAIL(error, FF_ERROR_USAGE, "--svg takes a file; it cannot write to standard output");
    explain->wanted = explain->operands[1];
    explain->reading = (ff_mir_options_t){.gpu = explain->gpu, .has_stage = explain->stage != NULL};
    explain->recipe = ff_recipe_default();
    explain->recipe.options = (explain->no_sharing ? FF_OPTION_NO_SHARING : 0) |
                              (explain->lives_from_markers ? FF_OPTION_LIVES_FROM_MARKERS : 0) |
                              (explain->protect_strays ? FF_OPTION_PROTECT_STRAYS : 0);
    return ff_option_passes(explain->passes, &explain->recipe.passes, error) &&
           (!explain->effort || ff_option_effort(explain->effort, &explain->recipe.effort, error)) &&
           (!explain->stage || ff_option_stage(explain->stage, &explain->reading.stage, error)) &&
           (!explain->gpu || ff_option_gpu(explain->gpu, error));
}

static ff_explanation_t *explain_entry(const ff_mir_file_t *mir, uint32_t index, ff_recipe_t recipe) {
    const ff_mir_entry_t *entry = ff_mir_entry(mir, index);
    uint32_t count = FF_COUNT(entry->function->objects);
    g_autofree ff_source_name_t *names = g_new(ff_source_name_t, count);
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t object = 0; object < count; object++) {
        ff_variable_t variable = ff_mir_variable(mir, index, object);
        names[object] = (ff_source_name_t){variable.name, variable.file, variable.line};
        g_ptr_array_add(strings, variable.name);
        g_ptr_array_add(strings, variable.file);
    }
    return ff_explain(entry->name, entry->function, recipe, names);
}

static void print(const explain_t *explain, const ff_explanation_t *explanation, const char *path) {
    if (explain->json) {
        g_autofree char *line = ff_explanation_json(explanation, path);
        puts(line);
        return;
    }
    if (explain->explained > 0)
        putchar('\n');
    g_auto(GStrv) lines = ff_explanation_lines(explanation);
    for (char **line = lines; *line; line++)
        ff_print_line(stdout, "%s", *line);
}

static void explain_function(explain_t *explain, const char *path, const ff_mir_file_t *mir, uint32_t index) {
    const ff_mir_entry_t *entry = ff_mir_entry(mir, index);
    if (entry->error) {
        ff_print_line(stderr, *entry->name ? "%s (in %s)" : "%s%s", entry->error->message, entry->name);
        explain->failed = true;
        return;
    }
    g_autoptr(ff_explanation_t) explanation = explain_entry(mir, index, explain->recipe);
    const ff_result_t *result = explanation->result;
    if (result->failure.text) {
        ff_print_line(stderr, "%s:%u: %s (in %s)", path,
                      ff_mir_instruction_line(mir, index, result->failure.instructions[0]),
                      result->failure.text, entry->name);
        explain->failed = true;
        return;
    }
    print(explain, explanation, path);
    explain->explained++;
    if (!explain->largest || result->figures.frame_after > explain->largest->result->figures.frame_after) {
        g_clear_pointer(&explain->largest, ff_explanation_destroy);
        explain->largest = g_steal_pointer(&explanation);
    }
}

static void explain_file(explain_t *explain, const ff_input_t *input) {
    g_autoptr(GError) error = NULL;
    if (input->problem)
        g_set_error(&error, FF_ERROR, FF_ERROR_INPUT, "%s: cannot read: %s", input->path, input->problem);
    g_autoptr(GBytes) text = error ? NULL : ff_file_read(input->path, &error);
    g_autoptr(ff_mir_file_t) mir = text ? ff_mir_read(input->path, text, &explain->reading, &error) : NULL;
    if (error) {
        ff_print_line(stderr, "%s", error->message);
        explain->failed = true;
        return;
    }
    for (uint32_t index = 0; index < ff_mir_count(mir); index++)
        if (!explain->wanted || ff_name_matches(ff_mir_entry(mir, index)->name, explain->wanted))
            explain_function(explain, input->path, mir, index);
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
    g_auto(ff_inputs_t) inputs = {0};
    bool helped = false;
    if (!parse(&explain, arguments, &helped, error))
        return FF_EXIT_TROUBLE;
    if (helped)
        return FF_EXIT_OK;
    if (!make_plan(&explain, error) ||
        !ff_inputs_find(&inputs, (char *[]){explain.operands[0], NULL}, NULL, error))
        return FF_EXIT_TROUBLE;
    FF_EACH (input, inputs.files)
        explain_file(&explain, input);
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
    .purpose = "Say why a frame is as large as it is",
    .examples = "  framefold explain kernel.mir\n"
                "  framefold explain kernel.mir bvh::intersect --svg frame.svg\n"
                "  framefold explain kernel.mir --json | jq '.objects[] | select(.at_peak)'",
    .run = run,
};

#include "compiler/launcher/steps.h"

#include "client/draft.h"
#include "proto/array.h"
#include "worker/compile/process.h"

#include <sys/stat.h>
#include <unistd.h>

char **ff_step_value(const ff_step_t *step, const char *option) {
    char **found = NULL;
    for (char **word = step->words; word[0] && word[1]; word++)
        if (g_str_equal(*word, option))
            found = word + 1;
    return found;
}

static bool has_word(const ff_step_t *step, const char *word) {
    return g_strv_contains((const char *const *)step->words, word);
}

static bool classify(ff_step_t *step, GError **error) {
    static const char bundler_output[] = "-output=";
    g_autofree char *program = g_path_get_basename(step->words[0]);
    char **triple = ff_step_value(step, "-triple");
    step->is_compiler = g_strcmp0(step->words[1], "-cc1") == 0;
    step->is_device = step->is_compiler && triple && g_str_has_prefix(*triple, "amdgcn");
    if (step->is_device && !has_word(step, "-emit-obj"))
        return FF_REFUSE(error,
                         has_word(step, "-emit-llvm-bc") ? FF_COUNTER_LINKED_AS_IR : FF_COUNTER_NO_OBJECT,
                         "the device compiler makes no object");
    if (step->is_compiler || g_str_has_prefix(program, "lld") || g_str_has_prefix(program, "ld.lld"))
        step->output = ff_step_value(step, "-o");
    for (char **word = step->words; *word && g_str_has_prefix(program, "clang-offload-bundler"); word++) {
        if (g_str_has_prefix(*word, bundler_output)) {
            step->output = word;
            step->prefix = strlen(bundler_output);
        }
    }
    return step->output || FF_REFUSE(error, FF_COUNTER_UNKNOWN_DRIVER, "it runs %s", program);
}

/* An object may record the driver's command, which must not show how we asked for the steps. */
static void restore_recorded_command(const ff_step_t *step, const char *option) {
    char **value = ff_step_value(step, option);
    char *ours = value ? strstr(*value, " -###") : NULL;
    if (ours)
        memmove(ours, ours + strlen(" -###"), strlen(ours) - strlen(" -###") + 1);
}

/* A step is a line of quoted words after a space. Before the steps stands the driver's version. */
static bool read_line(const char *line, ff_steps_t *steps, GError **error) {
    ff_step_t step = {0};
    if (strstr(line, "warning: ") || strstr(line, "note: "))
        if (!g_str_has_prefix(line, " \""))
            g_string_append_printf(steps->messages, "%s\n", line);
    if (!g_str_has_prefix(line, " \""))
        return !strstr(line, "error: ") || FF_REFUSE(error, FF_COUNTER_MESSAGE, "%s", line);
    if (!g_shell_parse_argv(line, NULL, &step.words, NULL))
        return FF_REFUSE(error, FF_COUNTER_UNKNOWN_OPTION, "an argument has a line break");
    restore_recorded_command(&step, "-record-command-line");
    restore_recorded_command(&step, "-dwarf-debug-flags");
    arrput(steps->list, step);
    return classify(&arrlast(steps->list), error);
}

static bool check_outputs(ff_steps_t *steps, const char *folder, GError **error) {
    FF_EACH (step, steps->list) {
        const ff_step_t *last = &arrlast(steps->list);
        const char *output = *step->output + step->prefix;
        struct stat status;
        bool is_file = !g_str_equal(output, "-") && (stat(output, &status) != 0 || S_ISREG(status.st_mode));
        if (step == last ? !is_file : !g_str_has_prefix(output, folder))
            return FF_REFUSE(error, FF_COUNTER_NO_OBJECT, "it writes %s", output);
        const char *source = step->is_compiler ? step->words[g_strv_length(step->words) - 1] : NULL;
        if (!ff_output_spares(*last->output + last->prefix, source, NULL))
            return FF_REFUSE(error, FF_COUNTER_NO_OBJECT, "it writes over %s", source);
        if (step->is_device && !steps->compiler)
            steps->compiler = step->words[0];
    }
    return steps->compiler || FF_REFUSE(error, FF_COUNTER_NO_DEVICE_CODE, "the driver names no device step");
}

/* The driver would have seen the terminal, but it wrote to us. */
static bool wants_colour(char **command) {
    for (char **word = command; *word; word++)
        if (strstr(*word, "color-diagnostics") || strstr(*word, "diagnostics-color"))
            return false;
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 && !g_getenv("NO_COLOR");
}

static void add_colour(ff_step_t *step) {
    size_t count = g_strv_length(step->words);
    size_t output = step->output - step->words;
    step->words = g_renew(char *, step->words, count + 2);
    memmove(step->words + 3, step->words + 2, (count - 1) * sizeof *step->words);
    step->words[2] = g_strdup("-fcolor-diagnostics");
    step->output = step->words + output + 1;
}

bool ff_steps_read(char **command, const char *folder, ff_steps_t *steps, GError **error) {
    g_autofree char *driver = g_path_get_basename(command[0]);
    /* Any other program might take -### for something else, or ignore it and compile. */
    if (!strstr(driver, "clang") && !strstr(driver, "hipcc"))
        return FF_REFUSE(error, FF_COUNTER_UNKNOWN_DRIVER, "%s is neither clang nor hipcc", driver);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, command[0], "-###", NULL);
    g_strv_builder_addv(words, (const char **)command + 1);
    g_auto(GStrv) asked = g_strv_builder_end(words);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", folder, TRUE);
    g_auto(ff_process_t) process = {asked, environment, .seconds = FF_UNLIMITED_SECONDS};
    g_autoptr(GError) failure = NULL;
    if (!ff_process_run(&process, &failure))
        return FF_REFUSE(error, FF_COUNTER_MESSAGE, "%s", failure->message);
    steps->messages = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(process.messages->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!read_line(*line, steps, error))
            return false;
    FF_EACH (step, steps->list)
        if (step->is_compiler && wants_colour(command))
            add_colour(step);
    return check_outputs(steps, folder, error);
}

void ff_steps_clear(ff_steps_t *steps) {
    FF_EACH (step, steps->list) {
        g_strfreev(step->words);
        g_strfreev(step->unit_options);
    }
    arrfree(steps->list);
    if (steps->messages)
        g_string_free(steps->messages, TRUE);
}

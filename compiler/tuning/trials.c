#include "compiler/tuning/trials.h"

/* The limit is some fifty times what a unit takes, so that few trials end anywhere near it. */
enum {
    LEAST_SECONDS = 30,
    BYTES_PER_SECOND = 10000,
};

typedef enum {
    OPTIMISER,
    BACK_END,
} half_t;

static void add_candidate(GStrvBuilder *words, const ff_tuned_unit_t *unit, const char *options,
                          half_t half) {
    g_auto(GStrv) list = g_strsplit(options, " ", -1);
    for (char **option = list; *option; option++) {
        if (!g_str_equal(*option, FF_TUNING_PLUGIN))
            g_strv_builder_add_many(words, "-mllvm", *option, NULL);
        else if (half == BACK_END)
            g_strv_builder_add(words, unit->compiler->plugin_option);
    }
}

/* `action` stands in place of -emit-obj. The figures are comments in the assembly, so it must have those. */
static ff_trial_t trial_of(const ff_tuned_unit_t *unit, GBytes *module, const char *options, half_t half,
                           const char **action) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = unit->options; *word; word++) {
        if (g_str_equal(*word, "-emit-obj"))
            g_strv_builder_addv(words, action);
        else if (!g_str_equal(*word, "-fno-verbose-asm") &&
                 (half == BACK_END || !g_str_has_prefix(*word, FF_PLUGIN_OPTION)))
            g_strv_builder_add(words, *word);
    }
    if (half == BACK_END)
        g_strv_builder_add(words, "-disable-llvm-passes");
    add_candidate(words, unit, options, half);
    size_t size = MAX(g_bytes_get_size(module), g_bytes_get_size(unit->module));
    g_autofree char *limit = g_strdup_printf(FF_TRIAL_OPTION "%zu", LEAST_SECONDS + size / BYTES_PER_SECOND);
    g_strv_builder_add(words, limit);
    return (ff_trial_t){g_bytes_ref(module), g_strv_builder_end(words), NULL};
}

/* The back end's choices depend on the order of each value's uses. */
ff_trial_t ff_trial_to_optimise(const ff_tuned_unit_t *unit, const char *options) {
    return trial_of(unit, unit->module, options, OPTIMISER,
                    (const char *[]){"-emit-llvm", "-emit-llvm-uselists", NULL});
}

/* LLVM writes that order for inline assembly too, but cannot read it. Such a line becomes a comment. */
static GString *readable(GBytes *optimised) {
    GString *text = g_string_new_len(g_bytes_get_data(optimised, NULL), (gssize)g_bytes_get_size(optimised));
    for (char *line = text->str; (line = strstr(line, "\nuselistorder ptr asm ")); line++)
        line[1] = ';';
    return text;
}

ff_trial_t ff_trial_to_measure(const ff_tuned_unit_t *unit, GBytes *optimised, const char *options) {
    g_autoptr(GBytes) module = g_string_free_to_bytes(readable(optimised));
    return trial_of(unit, module, options, BACK_END, (const char *[]){FF_FIGURES_OPTION, NULL});
}

ff_trial_t ff_trial_to_finish(const ff_tuned_unit_t *unit, GBytes *optimised, const char *options,
                              const char *assembly) {
    GString *text = readable(optimised);
    g_string_append(text, "\nmodule asm \"");
    for (const char *next = assembly; *next; next++)
        g_string_append_printf(text, "\\%02X", (unsigned char)*next);
    g_autoptr(GBytes) module = g_string_free_to_bytes(g_string_append(text, "\"\n"));
    return trial_of(unit, module, options, BACK_END,
                    (const char *[]){"-emit-obj", "-mllvm", "-verify-machineinstrs", NULL});
}

void ff_trial_clear(ff_trial_t *trial) {
    g_bytes_unref(trial->module);
    g_strfreev(trial->options);
    g_bytes_unref(trial->output);
}

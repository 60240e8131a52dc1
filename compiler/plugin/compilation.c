#include "compiler/plugin/compilation.h"

#include "compiler/plugin/module_name.h"
#include "compiler/plugin/records.h"
#include "worker/frame/check/check.h"
#include "worker/frame/pipeline.h"

#include <inttypes.h>

struct ff_compilation {
    ff_plugin_settings_t settings;
    char *path;
    ff_records_t *records; /* NULL if none are kept */
    GHashTable *warned;    /* names of functions */
};

ff_compilation_t *ff_compilation_new(const char *path, const ff_plugin_settings_t *settings) {
    ff_compilation_t *compilation = g_new(ff_compilation_t, 1);
    *compilation = (ff_compilation_t){.settings = *settings,
                                      .path = ff_module_path(path),
                                      .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    compilation->records = ff_records_new(compilation->path, &compilation->settings);
    return compilation;
}

void ff_compilation_finish(ff_compilation_t *compilation) {
    g_clear_pointer(&compilation->records, ff_records_finish);
    g_hash_table_destroy(compilation->warned);
    g_free(compilation->path);
    g_free(compilation);
}

void ff_compilation_leave_alone(ff_compilation_t *compilation, const char *name, const char *reason) {
    if (g_hash_table_add(compilation->warned, g_strdup(name)))
        ff_plugin_say("warning: %s: %s keeps LLVM's own layout: %s", compilation->path, name, reason);
}

static void report(const ff_compilation_t *compilation, const char *name, ff_stage_t stage,
                   const ff_figures_t *figures) {
    bool in_lanes = stage == FF_STAGE_SGPR_SPILLS;
    ff_plugin_say("%s: %s: %s: %" PRIu64 " -> %" PRIu64 " %s", compilation->path, name, ff_stage_name(stage),
                  in_lanes ? figures->lanes_before : figures->frame_before,
                  in_lanes ? figures->lanes_after : figures->frame_after, in_lanes ? "lanes" : "bytes");
}

static bool find_figures(const ff_function_t *function, ff_recipe_t recipe, ff_figures_t *figures,
                         GError **error) {
    if (!ff_function_validate(function, error))
        return false;
    g_autoptr(ff_function_t) rewrite = ff_function_copy(function);
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_run_passes(rewrite, recipe, result);
    *figures = result->figures;
    return true;
}

/* A label tells what ships, whether LLVM's pass or ours made it. */
static bool take_shipped_figures(const ff_function_t *after, ff_figures_t *figures, GError **error) {
    ff_figures_t shipped;
    if (!find_figures(after, (ff_recipe_t){.options = FF_OPTION_ONLY_IF_BETTER}, &shipped, error))
        return false;
    figures->frame_after = shipped.frame_before;
    figures->lanes_after = shipped.lanes_before;
    figures->frame_bound = MIN(figures->frame_bound, figures->frame_after);
    memset(figures->saved, 0, sizeof figures->saved);
    bool of_locals = after->properties.stage == FF_STAGE_LOCALS;
    figures->saved[of_locals ? FF_PASS_LOCAL_STACK_ALLOCATION : FF_PASS_SLOT_COLORING] = (ff_saving_t){
        .frame = (int64_t)(figures->frame_before - figures->frame_after),
        .lanes = (int64_t)(figures->lanes_before - figures->lanes_after),
    };
    return true;
}

static const char *work_at(ff_stage_t stage) {
    if (stage == FF_STAGE_LOCALS)
        return "layout of the locals";
    return stage == FF_STAGE_SGPR_SPILLS ? "colouring of the SGPR spill slots"
                                         : "colouring of the VGPR spill slots";
}

/* The checker's word on one of LLVM's own passes. */
static void audit(const ff_compilation_t *compilation, const char *name, const ff_function_t *before,
                  const ff_function_t *after) {
    const char *path = compilation->path;
    const char *work = work_at(before->properties.stage);
    g_autoptr(GError) error = NULL;
    if (!ff_function_validate(before, &error) || !ff_function_validate(after, &error)) {
        ff_plugin_say("note: %s: %s: LLVM's %s is not checked: %s", path, name, work, error->message);
        return;
    }
    g_auto(ff_verdict_t) verdict = ff_check(before, after);
    if (verdict.kind == FF_VERDICT_UNSOUND)
        ff_plugin_say("warning: %s: %s: LLVM's %s is unsound: %s", path, name, work, verdict.reason);
    else if (verdict.kind != FF_VERDICT_SOUND)
        ff_plugin_say("note: %s: %s: LLVM's %s cannot be proved: %s", path, name, work, verdict.reason);
    else if (compilation->settings.verbose)
        ff_plugin_say("%s: %s: %s: LLVM's answer is sound", path, name,
                      ff_stage_name(before->properties.stage));
}

void ff_compilation_watch(ff_compilation_t *compilation, const char *name, const ff_function_t *before,
                          const ff_function_t *after, GBytes *variables) {
    const ff_plugin_settings_t *settings = &compilation->settings;
    if (settings->mode == FF_PLUGIN_AUDIT)
        audit(compilation, name, before, after);
    if (!compilation->records && (!settings->verbose || settings->mode == FF_PLUGIN_AUDIT))
        return;
    ff_recipe_t recipe = ff_recipe_of_plugin();
    recipe.options &= ~(uint32_t)FF_OPTION_ONLY_IF_BETTER;
    recipe.effort = settings->effort;
    ff_figures_t figures;
    g_autoptr(GError) error = NULL;
    if (!find_figures(before, recipe, &figures, &error) ||
        (settings->mode == FF_PLUGIN_APPLY && !take_shipped_figures(after, &figures, &error)))
        ff_compilation_leave_alone(compilation, name, error->message);
    else if (settings->verbose)
        report(compilation, name, before->properties.stage, &figures);
    if (compilation->records)
        ff_records_add(compilation->records, name, before, variables, recipe, error ? NULL : &figures);
}

void ff_compilation_set_target_features(ff_compilation_t *compilation, const char *name,
                                        const char *features) {
    if (compilation->records)
        ff_records_set_target_features(compilation->records, name, features);
}

void ff_compilation_set_scratch(ff_compilation_t *compilation, const char *kernel, uint64_t bytes,
                                bool is_dynamic) {
    if (compilation->records)
        ff_records_set_scratch(compilation->records, kernel, bytes, is_dynamic);
}

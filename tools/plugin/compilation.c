#include "tools/plugin/compilation.h"

#include "tools/plugin/audit.h"
#include "tools/plugin/module_name.h"
#include "tools/plugin/records.h"
#include "tools/plugin/rewrite.h"
#include "worker/pipeline.h"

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
        ff_plugin_say("warning: %s: %s is compiled without framefold's layout: %s", compilation->path, name,
                      reason);
}

static void report(const ff_compilation_t *compilation, const char *name, ff_stage_t stage,
                   const ff_figures_t *figures) {
    bool in_lanes = stage == FF_STAGE_SGPR_SPILLS;
    ff_plugin_say("%s: %s: %s: %" PRIu64 " -> %" PRIu64 " %s", compilation->path, name, ff_stage_name(stage),
                  in_lanes ? figures->lanes_before : figures->frame_before,
                  in_lanes ? figures->lanes_after : figures->frame_after, in_lanes ? "lanes" : "bytes");
}

/* A label must not claim what was only recorded. */
static void forget_savings(ff_figures_t *figures) {
    figures->frame_after = figures->frame_before;
    figures->lanes_after = figures->lanes_before;
    memset(figures->saved, 0, sizeof figures->saved);
}

/* The proved rewrite. NULL with no error if the function stays as it is. */
static ff_function_t *fold(const ff_function_t *function, bool may_change, ff_result_t *result,
                           GError **error) {
    if (!ff_function_validate(function, error))
        return NULL;
    g_autoptr(ff_function_t) rewrite = ff_function_copy(function);
    ff_run_passes(rewrite, ff_plugin_recipe(), result);
    if (!may_change)
        forget_savings(&result->figures);
    if (!may_change || ff_function_is_untouched(rewrite, function))
        return NULL;
    return ff_rewrite_accept(function, rewrite, error) ? g_steal_pointer(&rewrite) : NULL;
}

ff_function_t *ff_compilation_offer(ff_compilation_t *compilation, const char *name,
                                    const ff_function_t *function, bool may_change) {
    const ff_plugin_settings_t *settings = &compilation->settings;
    if (settings->mode == FF_PLUGIN_AUDIT && !compilation->records)
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_result_t) result = ff_result_new();
    g_autoptr(ff_function_t) rewrite = fold(function, may_change, result, &error);
    if (error)
        ff_compilation_leave_alone(compilation, name, error->message);
    else if (settings->verbose)
        report(compilation, name, function->properties.stage, &result->figures);
    if (compilation->records)
        ff_records_add(compilation->records, name, function, ff_plugin_recipe(),
                       error ? NULL : &result->figures);
    return settings->mode == FF_PLUGIN_APPLY ? g_steal_pointer(&rewrite) : NULL;
}

void ff_compilation_audit(ff_compilation_t *compilation, const char *name, const ff_function_t *before,
                          const ff_function_t *after) {
    g_autofree char *finding = ff_audit(compilation->path, name, before, after);
    if (finding)
        ff_plugin_say("%s", finding);
    else if (compilation->settings.verbose)
        ff_plugin_say("%s: %s: %s: LLVM's answer is sound", compilation->path, name,
                      ff_stage_name(before->properties.stage));
}

void ff_compilation_set_scratch(ff_compilation_t *compilation, const char *kernel, uint64_t bytes) {
    if (compilation->records)
        ff_records_set_scratch(compilation->records, kernel, bytes);
}

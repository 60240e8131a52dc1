#include "tools/plugin/compilation.h"

#include "tools/plugin/audit.h"
#include "tools/plugin/connection.h"
#include "tools/plugin/records.h"
#include "tools/plugin/rewrite.h"

#include <inttypes.h>

struct ff_compilation {
    ff_plugin_settings_t settings;
    char *path;
    ff_connection_t *connection; /* NULL until it is needed */
    ff_records_t *records;       /* NULL if none are kept */
    GHashTable *warned;          /* names of functions */
};

ff_compilation_t *ff_compilation_new(const char *path, const ff_plugin_settings_t *settings) {
    ff_compilation_t *compilation = g_new(ff_compilation_t, 1);
    *compilation = (ff_compilation_t){.settings = *settings,
                                      .path = g_strdup(path),
                                      .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    compilation->records = ff_records_new(path, &compilation->settings);
    return compilation;
}

static void write_label(const ff_compilation_t *compilation) {
    const char *label = compilation->settings.label;
    ff_session_t *session = ff_connection_chosen_session(compilation->connection);
    g_autoptr(GError) error = NULL;
    if (session && ff_records_write_label(compilation->records, session, &error))
        return;
    if (error && !ff_connection_has_trouble())
        ff_connection_note("the label `%s` is not written: %s", label, error->message);
    else /* the cause has been noted */
        ff_connection_note("the label `%s` is not written", label);
}

static void write_records(const ff_compilation_t *compilation) {
    if (compilation->settings.label)
        write_label(compilation);
    g_autoptr(GError) error = NULL;
    if (compilation->settings.capture && !ff_records_write_capture(compilation->records, &error))
        ff_connection_note("nothing is captured: %s", error->message);
}

void ff_compilation_finish(ff_compilation_t *compilation) {
    if (compilation->connection) {
        write_records(compilation);
        ff_connection_close(compilation->connection, compilation->path);
    }
    g_clear_pointer(&compilation->records, ff_records_destroy);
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
                   const ff_answer_t *answer) {
    const ff_figures_t *figures = &answer->result->figures;
    bool in_lanes = stage == FF_STAGE_SGPR_SPILLS;
    ff_plugin_say("%s: %s: %s: %" PRIu64 " -> %" PRIu64 " %s, %s", compilation->path, name,
                  ff_stage_name(stage), in_lanes ? figures->lanes_before : figures->frame_before,
                  in_lanes ? figures->lanes_after : figures->frame_after, in_lanes ? "lanes" : "bytes",
                  answer->cached ? "hit" : "miss");
}

/* A label must not claim what was only recorded. */
static void forget_savings(ff_figures_t *figures) {
    figures->frame_after = figures->frame_before;
    figures->lanes_after = figures->lanes_before;
    memset(figures->saved, 0, sizeof figures->saved);
}

/* NULL with no error if there is nothing to apply. */
static ff_function_t *take_answer(const ff_function_t *function, bool applies, ff_answer_t *answer,
                                  GError **error) {
    if (answer->error)
        g_propagate_error(error, g_steal_pointer(&answer->error));
    else if (answer->result->failure.text)
        g_set_error_literal(error, FF_ERROR, FF_ERROR_INPUT, answer->result->failure.text);
    else if (answer->result->edits && applies)
        return ff_rewrite_accept(function, answer->result->edits, error);
    return NULL;
}

ff_function_t *ff_compilation_offer(ff_compilation_t *compilation, const char *name,
                                    const ff_function_t *function, bool may_change) {
    const ff_plugin_settings_t *settings = &compilation->settings;
    if (settings->mode == FF_PLUGIN_AUDIT && !compilation->records)
        return NULL;
    if (!compilation->connection)
        compilation->connection = ff_connection_open();
    g_autofree char *file = g_canonicalize_filename(compilation->path, NULL);
    ff_request_t request =
        ff_request_for(function, (ff_origin_t){file, name}, ff_plugin_recipe(), FF_MODE_COMPUTE);
    ff_connection_ask(compilation->connection, &request);

    g_autoptr(GError) error = NULL;
    ff_function_t *rewrite =
        take_answer(function, may_change && settings->mode == FF_PLUGIN_APPLY, &request.answer, &error);
    if (!error && !may_change)
        forget_savings(&request.answer.result->figures);
    if (error)
        ff_compilation_leave_alone(compilation, name, error->message);
    else if (settings->verbose)
        report(compilation, name, function->properties.stage, &request.answer);
    if (compilation->records)
        ff_records_add(compilation->records, name, function, &request,
                       error ? NULL : &request.answer.result->figures);
    ff_request_clear(&request);
    return rewrite;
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

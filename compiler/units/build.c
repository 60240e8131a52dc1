#include "compiler/units/build.h"

#include "compiler/units/split.h"
#include "proto/compile.pb-c.h"
#include "proto/threads.h"
#include "worker/compile/process.h"

enum {
    UNITS_TUNED_AT_ONCE = 64, /* each has a thread, which mostly waits */
};

typedef struct {
    const ff_builder_t *builder;
    const ff_device_module_t *module;
    const ff_compile_unit_t *part;
    GBytes *object;
    GError *error;
    bool is_hit; /* each of its jobs was */
} unit_t;

static ff_request_t request_for(const unit_t *unit, GBytes *input, char **options) {
    ff_digest_t digest = ff_digest_of(input);
    g_autofree char *origin = g_strjoin("\n", unit->module->name, unit->part->name, NULL);
    ff_request_t request = ff_request_for(ff_compile_job(unit->builder->compiler, options, &digest), input,
                                          &digest, origin, unit->builder->mode);
    request.seconds = FF_UNLIMITED_SECONDS;
    return request;
}

static const Framefold__Compiled *read_outcome(ff_arena_t *arena, GBytes *outcome, GError **error) {
    const Framefold__Compiled *compiled =
        outcome ? ff_message_unpack(arena, &framefold__compiled__descriptor, outcome) : NULL;
    if (outcome && !compiled)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "the outcome is malformed");
    return compiled;
}

/* Past the store and the broker. */
static GBytes *compile_here(const ff_compiler_t *compiler, const ff_request_t *request, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Job *job = ff_message_unpack(&arena, &framefold__job__descriptor, request->job);
    g_autoptr(GBytes) parameters = g_bytes_new(job->parameters.data, job->parameters.len);
    ff_attempt_t attempt = {parameters, request->inputs, 1, .seconds = request->seconds};
    return ff_compile_ability(compiler).run(compiler, &attempt, error);
}

/* *output stays NULL if the compiler failed or had a message. That is an error, unless the job `is_trial`. */
static bool take_output(unit_t *unit, const ff_request_t *request, bool is_trial, GBytes **output,
                        GError **error) {
    const ff_builder_t *builder = unit->builder;
    unit->is_hit &= request->answer.cached;
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GBytes) outcome = ff_answer_outcome(&request->answer, error);
    const Framefold__Compiled *given = read_outcome(&arena, outcome, error);
    bool is_verified = given && request->answer.cached && g_random_double() < builder->verified;
    g_autoptr(GBytes) own_outcome = is_verified ? compile_here(builder->compiler, request, error) : NULL;
    const Framefold__Compiled *own = is_verified ? read_outcome(&arena, own_outcome, error) : given;
    if (!own)
        return false;
    if (own->messages.len > 0 && (!is_trial || request->answer.has_failed)) {
        g_autofree char *messages = g_strndup((char *)own->messages.data, own->messages.len);
        return FF_FAIL(error, FF_ERROR_INPUT, "%s", g_strdelimit(messages, "\n", '\0'));
    }
    g_autoptr(GBytes) fresh = g_bytes_new(own->output.data, own->output.len);
    g_autoptr(GBytes) cached = g_bytes_new_static(given->output.data, given->output.len);
    if (!g_bytes_equal(fresh, cached)) {
        ff_log(builder->warn,
               "the cached object of %s, from the worker on %.100s, differs from a fresh one, which "
               "is used instead",
               unit->part->name, given->worker);
    }
    *output = own->messages.len == 0 ? g_steal_pointer(&fresh) : NULL;
    return true;
}

static bool run_trials(ff_trial_t *trials, size_t count, void *context, GError **error) {
    unit_t *unit = context;
    g_autofree ff_request_t *requests = g_new(ff_request_t, count);
    for (size_t i = 0; i < count; i++)
        requests[i] = request_for(unit, trials[i].module, trials[i].options);
    ff_session_ask(unit->builder->session, requests, count);
    bool succeeded = true;
    for (size_t i = 0; i < count; i++) {
        succeeded = succeeded && take_output(unit, &requests[i], true, &trials[i].output, error);
        ff_request_clear(&requests[i]);
    }
    return succeeded;
}

static void tune(void *data, G_GNUC_UNUSED void *unused) {
    unit_t *unit = data;
    const ff_builder_t *builder = unit->builder;
    g_autofree char *name = g_strjoin(": ", unit->module->name, unit->part->name, NULL);
    g_autoptr(GBytes) plain = unit->object;
    unit->object = ff_tune(&(ff_tuned_unit_t){builder->tuning, builder->compiler, name, unit->part->module,
                                              unit->module->options, plain, run_trials, unit, builder->log,
                                              builder->warn},
                           &unit->error);
}

static void compile_units(const ff_builder_t *builder, unit_t *units, uint32_t count) {
    g_autofree ff_request_t *requests = g_new(ff_request_t, count);
    for (uint32_t i = 0; i < count; i++)
        requests[i] = request_for(&units[i], units[i].part->module, units[i].module->options);
    ff_session_ask(builder->session, requests, count);
    bool succeeded = true;
    for (uint32_t i = 0; i < count; i++) {
        succeeded &= take_output(&units[i], &requests[i], false, &units[i].object, &units[i].error);
        ff_request_clear(&requests[i]);
    }
    if (!succeeded || !builder->tuning)
        return;
    GThreadPool *pool = ff_pool_new(tune, NULL, MIN(count, UNITS_TUNED_AT_ONCE));
    for (uint32_t i = 0; i < count; i++)
        g_thread_pool_push(pool, &units[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

static bool write_object(const ff_split_t *split, unit_t *units, uint32_t index, const char *path,
                         GError **error) {
    if (units[index].error) {
        g_propagate_error(error, g_steal_pointer(&units[index].error));
        return false;
    }
    g_autoptr(GBytes) object = ff_split_restore(split, index, units[index].object);
    return g_file_set_contents_full(path, g_bytes_get_data(object, NULL), (gssize)g_bytes_get_size(object),
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static bool link_objects(const ff_compiler_t *compiler, const ff_split_t *split, unit_t *units,
                         const char *output, GError **error) {
    if (FF_COUNT(split->units) == 1)
        return write_object(split, units, 0, output, error);
    g_autofree char *program = realpath(compiler->path, NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *linker = g_build_filename(folder, "ld.lld", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, g_file_test(linker, G_FILE_TEST_IS_EXECUTABLE) ? linker : "ld.lld", "-r",
                            "--threads=1", "-o", output, NULL);
    for (uint32_t i = 0; i < FF_COUNT(split->units); i++) {
        g_autofree char *path = g_strdup_printf("%s.%u", output, i);
        if (!write_object(split, units, i, path, error))
            return false;
        g_strv_builder_add(words, path);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_auto(ff_process_t) process = {command, .seconds = FF_UNLIMITED_SECONDS};
    return ff_process_run(&process, error);
}

static void count_unit(ff_builder_t *builder, const unit_t *unit) {
    builder->hits += unit->is_hit;
    builder->misses += !unit->is_hit;
    ff_log(builder->log, "%s: %s: %s", unit->module->name, unit->is_hit ? "hit" : "miss", unit->part->name);
    for (char **name = unit->part->entries; unit->is_hit && builder->hit_entries && name && *name; name++)
        g_hash_table_add(builder->hit_entries, g_strdup(*name));
}

bool ff_build_module(ff_builder_t *builder, const ff_device_module_t *module, GError **error) {
    bool exports_functions =
        !g_strv_contains((const char *const *)module->options, "-amdgpu-internalize-symbols");
    g_auto(ff_split_t) split = ff_split(builder->compiler, module->bitcode, exports_functions);
    if (split.reads_files)
        return FF_FAIL(error, FF_ERROR_INPUT, "its assembly reads a file");
    if (split.why_whole)
        ff_log(builder->log, "%s: is one unit, since %s", module->name, split.why_whole);
    uint32_t count = FF_COUNT(split.units);
    g_autofree unit_t *units = g_new0(unit_t, count);
    for (uint32_t i = 0; i < count; i++)
        units[i] = (unit_t){builder, module, &split.units[i], .is_hit = true};
    compile_units(builder, units, count);
    bool succeeded = link_objects(builder->compiler, &split, units, module->output, error);
    for (uint32_t i = 0; i < count; i++) {
        count_unit(builder, &units[i]);
        g_bytes_unref(units[i].object);
        g_clear_error(&units[i].error);
    }
    return succeeded;
}

double ff_share_to_verify(ff_log_fn warn) {
    const char *text = g_getenv("FRAMEFOLD_VERIFY");
    char *end = NULL;
    double share = text ? g_ascii_strtod(text, &end) : 0;
    if (!text || (*end == '\0' && share >= 0 && share <= 1))
        return share;
    ff_log(warn, "FRAMEFOLD_VERIFY is '%s', not a number from 0 to 1, so every hit is verified", text);
    return 1;
}

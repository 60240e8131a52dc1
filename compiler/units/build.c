#include "compiler/units/build.h"

#include "compiler/units/split.h"
#include "proto/compile.pb-c.h"
#include "worker/compile/process.h"

/* NULL if the compiler failed, or had a message. */
static const Framefold__Compiled *read_outcome(ff_arena_t *arena, GBytes *outcome, GError **error) {
    const Framefold__Compiled *compiled =
        outcome ? ff_message_unpack(arena, &framefold__compiled__descriptor, outcome) : NULL;
    if (!outcome || (compiled && compiled->messages.len == 0))
        return compiled;
    g_autofree char *messages =
        compiled ? g_strndup((char *)compiled->messages.data, compiled->messages.len) : NULL;
    g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s",
                messages ? g_strdelimit(messages, "\n", '\0') : "the outcome is malformed");
    return NULL;
}

/* Past the store and the broker. */
static GBytes *compile_here(const ff_compiler_t *compiler, const ff_request_t *request, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Job *job = ff_message_unpack(&arena, &framefold__job__descriptor, request->job);
    g_autoptr(GBytes) parameters = g_bytes_new(job->parameters.data, job->parameters.len);
    ff_attempt_t attempt = {parameters, request->inputs, 1, .seconds = request->seconds};
    return ff_compile_ability(compiler).run(compiler, &attempt, error);
}

static GBytes *object_of(const ff_builder_t *builder, const char *name, const ff_request_t *request,
                         GError **error) {
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GBytes) outcome = ff_answer_outcome(&request->answer, error);
    const Framefold__Compiled *given = read_outcome(&arena, outcome, error);
    bool is_verified = given && request->answer.cached && g_random_double() < builder->verified;
    g_autoptr(GBytes) own_outcome = is_verified ? compile_here(builder->compiler, request, error) : NULL;
    const Framefold__Compiled *own = is_verified ? read_outcome(&arena, own_outcome, error) : given;
    if (!own)
        return NULL;
    if (own->output.len != given->output.len ||
        memcmp(own->output.data, given->output.data, own->output.len) != 0) {
        ff_log(builder->warn,
               "the cached object of %s, from the worker on %.100s, differs from a fresh one, which "
               "is used instead",
               name, given->worker);
    }
    return g_bytes_new(own->output.data, own->output.len);
}

static bool write_object(const ff_builder_t *builder, const ff_split_t *split, uint32_t unit,
                         const ff_request_t *request, const char *path, GError **error) {
    g_autoptr(GBytes) compiled = object_of(builder, split->units[unit].name, request, error);
    g_autoptr(GBytes) object = compiled ? ff_split_restore(split, unit, compiled) : NULL;
    return object &&
           g_file_set_contents_full(path, g_bytes_get_data(object, NULL), (gssize)g_bytes_get_size(object),
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static bool link_objects(const ff_builder_t *builder, const ff_split_t *split, const ff_request_t *requests,
                         const char *output, GError **error) {
    if (FF_COUNT(split->units) == 1)
        return write_object(builder, split, 0, requests, output, error);
    g_autofree char *program = realpath(builder->compiler->path, NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *linker = g_build_filename(folder, "ld.lld", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, g_file_test(linker, G_FILE_TEST_IS_EXECUTABLE) ? linker : "ld.lld", "-r",
                            "--threads=1", "-o", output, NULL);
    for (uint32_t i = 0; i < FF_COUNT(split->units); i++) {
        g_autofree char *path = g_strdup_printf("%s.%u", output, i);
        if (!write_object(builder, split, i, &requests[i], path, error))
            return false;
        g_strv_builder_add(words, path);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_auto(ff_process_t) process = {command, .seconds = FF_UNLIMITED_SECONDS};
    return ff_process_run(&process, error);
}

bool ff_build_module(ff_builder_t *builder, const ff_device_module_t *module, GError **error) {
    bool exports_functions =
        !g_strv_contains((const char *const *)module->options, "-amdgpu-internalize-symbols");
    g_auto(ff_split_t) split = ff_split(builder->compiler, module->bitcode, exports_functions);
    if (split.why_whole)
        ff_log(builder->log, "%s: is one unit, since %s", module->name, split.why_whole);
    uint32_t count = FF_COUNT(split.units);
    g_autofree ff_request_t *requests = g_new(ff_request_t, count);
    for (uint32_t i = 0; i < count; i++) {
        ff_digest_t digest = ff_digest_of(split.units[i].module);
        g_autofree char *origin = g_strjoin("\n", module->name, split.units[i].name, NULL);
        requests[i] = ff_request_for(ff_compile_job(builder->compiler, module->options, &digest),
                                     split.units[i].module, &digest, origin, builder->mode);
        requests[i].seconds = FF_UNLIMITED_SECONDS;
    }
    ff_session_ask(builder->session, requests, count);
    bool succeeded = link_objects(builder, &split, requests, module->output, error);
    for (uint32_t i = 0; i < count; i++) {
        bool is_hit = requests[i].answer.cached;
        builder->hits += is_hit;
        builder->misses += !is_hit;
        ff_log(builder->log, "%s: %s: %s", module->name, is_hit ? "hit" : "miss", split.units[i].name);
        for (char **name = split.units[i].entries; is_hit && builder->hit_entries && name && *name; name++)
            g_hash_table_add(builder->hit_entries, g_strdup(*name));
        ff_request_clear(&requests[i]);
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

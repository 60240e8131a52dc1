/* The public face of a session and a task. GLib's allocator is malloc(), so its strings can be handed out. */
#include "client/library/framefold.h"

#include "client/run/task.h"
#include "worker/worker.h"

struct framefold_client {
    ff_session_t *session;
    char *gpu;
};

struct framefold_reply {
    framefold_function_t *functions; /* stb_ds array */
    GStringChunk *strings;
    GString *mir;
};

static void *fail(const char *message, char **error) {
    if (error)
        *error = g_strdup(message);
    return NULL;
}

framefold_client_t *framefold_client_new(const framefold_options_t *options, char **error) {
    framefold_options_t given = FRAMEFOLD_OPTIONS_INIT;
    if (options && options->size == 0)
        return fail("the options must start from FRAMEFOLD_OPTIONS_INIT", error);
    if (options)
        memcpy(&given, options, MIN(options->size, sizeof given));
    if (given.threads > FF_MAX_WORKER_THREADS)
        return fail("the options ask for too many threads", error);
    ff_session_options_t place = {.broker = given.broker,
                                  .keys = {given.key, given.broker_key},
                                  .store = given.store,
                                  .threads = given.threads,
                                  .without_fallback = given.no_fallback,
                                  .is_embedded = true,
                                  .warn = given.warn};
    ff_session_options_add_environment(&place);
    g_autoptr(GError) cause = NULL;
    framefold_client_t client = {ff_session_new(&place, &cause), NULL};
    if (!client.session)
        return fail(cause->message, error);
    client.gpu = g_strdup(given.gpu);
    return g_memdup2(&client, sizeof client);
}

void framefold_client_destroy(framefold_client_t *client) {
    if (!client)
        return;
    ff_session_destroy(client->session);
    g_free(client->gpu);
    g_free(client);
}

static framefold_function_t describe(const ff_record_t *record, GStringChunk *strings) {
    static const framefold_status_t statuses[] = {[FF_STATUS_OK] = FRAMEFOLD_OK,
                                                  [FF_STATUS_ERROR] = FRAMEFOLD_ERROR,
                                                  [FF_STATUS_MISS] = FRAMEFOLD_MISS};
    char hash[FF_DIGEST_TEXT_SIZE];
    ff_digest_format(&record->key, hash);
    const ff_figures_t *figures = &record->figures;
    return (framefold_function_t){
        .name = g_string_chunk_insert(strings, record->function),
        .stage = record->was_read ? ff_stage_name(record->stage) : NULL,
        .hash = record->was_read ? g_string_chunk_insert(strings, hash) : NULL,
        .status = statuses[record->status],
        .error = record->error ? g_string_chunk_insert(strings, record->error) : NULL,
        .cached = record->cached,
        .miss = record->miss ? ff_miss_name(record->miss) : NULL,
        .frame_before = figures->frame_before,
        .frame_after = figures->frame_after,
        .frame_bound = figures->frame_bound,
        .lanes_before = figures->lanes_before,
        .lanes_after = figures->lanes_after,
        .copies_before = figures->copies_before,
        .copies_after = figures->copies_after,
    };
}

static framefold_reply_t *reply_to(ff_task_t *task, char **error) {
    if (task->outage || task->parsed->error)
        return fail(task->outage ? task->outage->message : task->parsed->error, error);
    framefold_reply_t reply = {NULL, g_string_chunk_new(BUFSIZ), g_steal_pointer(&task->rewritten_text)};
    FF_EACH (record, task->records)
        arrput(reply.functions, describe(record, reply.strings));
    return g_memdup2(&reply, sizeof reply);
}

static framefold_reply_t *ask(framefold_client_t *client, ff_mode_t mode, const char *name, const char *mir,
                              size_t size, char **error) {
    if (size > FF_MAX_FILE_BYTES)
        return fail("MIR must be smaller than 2 GiB", error);
    g_autoptr(GBytes) text = g_bytes_new_static(mir, size);
    ff_input_t input = {.path = name, .module = "", .corpus = "", .content = FF_CONTENT_MIR, .bytes = text};
    ff_loader_t loader = {.reading.gpu = client->gpu};
    ff_plan_t plan = {&loader, ff_recipe_default(), mode, .keeps_text = mode == FF_MODE_COMPUTE};
    ff_task_t task = {.input = &input, .plan = &plan};
    for (ff_request_t *requests; (requests = ff_task_step(&task));)
        ff_session_ask(client->session, requests, FF_COUNT(requests));
    framefold_reply_t *reply = reply_to(&task, error);
    ff_task_clear(&task);
    return reply;
}

framefold_reply_t *framefold_lookup(framefold_client_t *client, const char *name, const char *mir,
                                    size_t size, char **error) {
    return ask(client, FF_MODE_LOOKUP, name, mir, size, error);
}

framefold_reply_t *framefold_submit(framefold_client_t *client, const char *name, const char *mir,
                                    size_t size, char **error) {
    return ask(client, FF_MODE_COMPUTE, name, mir, size, error);
}

const framefold_function_t *framefold_reply_function(const framefold_reply_t *reply, size_t index) {
    return index < FF_COUNT(reply->functions) ? &reply->functions[index] : NULL;
}

const char *framefold_reply_mir(const framefold_reply_t *reply, size_t *size) {
    if (size)
        *size = reply->mir ? reply->mir->len : 0;
    return reply->mir ? reply->mir->str : NULL;
}

void framefold_reply_destroy(framefold_reply_t *reply) {
    if (!reply)
        return;
    arrfree(reply->functions);
    g_string_chunk_free(reply->strings);
    if (reply->mir)
        g_string_free(reply->mir, TRUE);
    g_free(reply);
}

const char *framefold_version(void) {
    return FF_VERSION;
}

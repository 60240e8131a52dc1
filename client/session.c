#include "client/session.h"

#include "broker/broker.h"
#include "store/store.h"
#include "worker/frame/ability.h"
#include "worker/worker.h"

#include <signal.h>

typedef struct {
    ff_broker_t *broker;
    ff_ability_t abilities[2];
    ff_worker_t *worker;
    ff_client_t *client;
} local_t;

struct ff_session {
    ff_session_options_t options; /* without the caller's strings */
    char *store;                  /* NULL for none */
    ff_client_t *remote;
    local_t local; /* beside a remote client, it is started by that client's thread, when it is needed */
    bool fell_back;
};

/* A batch on its way to the remote broker, and then the part of it that came back unanswered. */
typedef struct {
    ff_session_t *session;
    ff_request_t *requests;
    size_t count;
    ff_batch_fn done;
    void *context;
    ff_request_t *retries; /* stb_ds array of copies */
} batch_t;

static bool start_local(ff_session_t *session, const char *store, GError **error) {
    local_t *local = &session->local;
    local->broker = ff_broker_new(&(ff_broker_options_t){.store = store}, error);
    if (!local->broker)
        return false;
    const char *endpoint = ff_broker_endpoint(local->broker);
    const ff_compiler_t *compiler = session->options.compiler;
    if (!session->options.without_worker || compiler) {
        ff_worker_options_t options = {endpoint, local->abilities, .threads = session->options.threads};
        local->abilities[options.ability_count++] = ff_frame_ability();
        if (compiler)
            local->abilities[options.ability_count++] = ff_compile_ability(compiler);
        local->worker = ff_worker_new(&options, error);
        if (!local->worker)
            return false;
    }
    local->client = ff_client_new(endpoint, NULL, true, error);
    return local->client != NULL;
}

static void stop_local(ff_session_t *session) {
    local_t *local = &session->local;
    g_clear_pointer(&local->client, ff_client_destroy);
    g_clear_pointer(&local->worker, ff_worker_destroy);
    if (!local->broker)
        return;
    g_autoptr(GError) error = NULL;
    ff_broker_stop(local->broker);
    if (!ff_broker_wait(local->broker, &error))
        ff_log(session->options.warn, "%s", error->message);
    g_clear_pointer(&local->broker, ff_broker_destroy);
}

/* The user chose the broker, not the local store, so the work does not depend on that store being usable. */
static bool fall_back(ff_session_t *session, const char *reason) {
    if (!session->fell_back) {
        session->fell_back = true;
        g_autoptr(GError) error = NULL;
        if (start_local(session, session->store, &error)) {
            ff_log(session->options.warn, "%s; working locally", reason);
        } else {
            stop_local(session);
            if (start_local(session, NULL, NULL))
                ff_log(session->options.warn, "%s; working locally and keeping nothing: %s", reason,
                       error->message);
        }
    }
    return session->local.client != NULL;
}

static bool falls_back(const ff_session_t *session, const ff_request_t *request) {
    return g_error_matches(request->answer.error, FF_ERROR, FF_ERROR_UNAVAILABLE) &&
           (!session->options.without_fallback || request->always_falls_back);
}

static void finish(batch_t *batch) {
    batch->done(batch->requests, batch->count, batch->context);
    arrfree(batch->retries);
    g_free(batch);
}

static void on_local_answers(ff_request_t *retries, G_GNUC_UNUSED size_t count, void *context) {
    batch_t *batch = context;
    for (size_t i = 0; i < batch->count; i++) {
        if (!falls_back(batch->session, &batch->requests[i]))
            continue;
        ff_answer_clear(&batch->requests[i].answer);
        batch->requests[i].answer = (retries++)->answer;
    }
    finish(batch);
}

static void on_remote_answers(ff_request_t *requests, size_t count, void *context) {
    batch_t *batch = context;
    for (size_t i = 0; i < count; i++) {
        if (falls_back(batch->session, &requests[i]))
            arrput(batch->retries, requests[i]);
    }
    if (batch->retries && fall_back(batch->session, batch->retries[0].answer.error->message))
        ff_client_submit(batch->session->local.client, batch->retries, FF_COUNT(batch->retries),
                         on_local_answers, batch);
    else
        finish(batch);
}

static ff_client_t *first_choice(const ff_session_t *session) {
    return session->remote ? session->remote : session->local.client;
}

void ff_session_submit(ff_session_t *session, ff_request_t *requests, size_t count, ff_batch_fn done,
                       void *context) {
    if (!session->remote) {
        ff_client_submit(session->local.client, requests, count, done, context);
        return;
    }
    batch_t *batch = g_new(batch_t, 1);
    *batch = (batch_t){session, requests, count, done, context, NULL};
    ff_client_submit(session->remote, requests, count, on_remote_answers, batch);
}

void ff_session_ask(ff_session_t *session, ff_request_t *requests, size_t count) {
    g_autoptr(GAsyncQueue) answered = g_async_queue_new();
    ff_session_submit(session, requests, count, ff_batch_announce, g_async_queue_ref(answered));
    g_async_queue_pop(answered);
}

GBytes *ff_session_call(ff_session_t *session, ff_service_t service, GBytes *payload, GError **error) {
    return ff_client_call(first_choice(session), service, payload, error);
}

static ff_session_t *start(const ff_session_options_t *options, GError **error) {
    g_autoptr(ff_session_t) session = g_new0(ff_session_t, 1);
    session->options = (ff_session_options_t){.threads = options->threads,
                                              .compiler = options->compiler,
                                              .without_worker = options->without_worker,
                                              .without_fallback = options->without_fallback,
                                              .warn = options->warn};
    session->store = options->without_store ? NULL : ff_session_options_store(options);
    if (options->broker)
        session->remote = ff_client_new(options->broker, &options->keys, options->without_fallback, error);
    else
        start_local(session, session->store, error);
    return first_choice(session) ? g_steal_pointer(&session) : NULL;
}

/* Each of our threads descends from one that starts here, and inherits its mask. Faults cannot be blocked. */
static ff_session_t *start_without_signals(const ff_session_options_t *options, GError **error) {
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    sigset_t blocked;
    sigset_t earlier;
    sigfillset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &earlier);
    ff_session_t *session = start(options, error);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return session;
}

ff_session_t *ff_session_new(const ff_session_options_t *options, GError **error) {
    return options->is_embedded ? start_without_signals(options, error) : start(options, error);
}

void ff_session_destroy(ff_session_t *session) {
    if (!session)
        return;
    ff_client_destroy(session->remote);
    stop_local(session);
    g_free(session->store);
    g_free(session);
}

static void fill_in(const char **field, const char *variable) {
    const char *value = g_getenv(variable);
    if (!*field && value && *value)
        *field = value;
}

void ff_session_options_add_environment(ff_session_options_t *options) {
    if (!options->store)
        fill_in(&options->broker, "FRAMEFOLD_BROKER");
    fill_in(&options->store, "FRAMEFOLD_STORE");
    fill_in(&options->keys.key, "FRAMEFOLD_KEY");
    fill_in(&options->keys.broker_key, "FRAMEFOLD_BROKER_KEY");
}

char *ff_session_options_store(const ff_session_options_t *options) {
    return ff_store_directory(options->store);
}

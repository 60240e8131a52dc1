#include "tests/broker/fleet.h"

#include <criterion/criterion.h>
#include <signal.h>

atomic_int jobs_started;
atomic_int jobs_cancelled;
_Atomic(const void *) last_body_seen;
static atomic_bool released;

static GBytes *echo(G_GNUC_UNUSED const void *context, ff_attempt_t *attempt, GError **error) {
    GBytes *input = attempt->inputs[0];
    last_body_seen = g_bytes_get_data(input, NULL);
    jobs_started++;
    g_autofree char *text = g_strndup(g_bytes_get_data(input, NULL), g_bytes_get_size(input));
    if (g_str_equal(text, "kill"))
        raise(SIGKILL);
    bool is_stuck = g_str_equal(text, "hold on");
    while (g_str_has_prefix(text, "hold") && !released && (is_stuck || !*attempt->is_cancelled))
        g_usleep(1000);
    jobs_cancelled += *attempt->is_cancelled;
    attempt->has_failed = g_str_equal(text, "fail");
    if (!g_str_equal(text, "decline"))
        return g_bytes_ref(input);
    g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "as asked");
    return NULL;
}

const ff_ability_t echo_ability = {"echo", "1", echo, NULL};

void release_held_jobs(void) {
    released = true;
}

void await_jobs_started(int count) {
    while (jobs_started < count)
        g_usleep(1000);
}

ff_broker_t *start_broker(ff_broker_options_t options) {
    g_autoptr(GError) error = NULL;
    ff_broker_t *broker = ff_broker_new(&options, &error);
    cr_assert_not_null(broker, "%s", error ? error->message : "");
    return broker;
}

ff_worker_t *start_worker(const char *endpoint, uint32_t threads) {
    ff_worker_t *worker = ff_worker_new(
        &(ff_worker_options_t){
            .endpoint = endpoint, .abilities = &echo_ability, .ability_count = 1, .threads = threads},
        NULL);
    cr_assert_not_null(worker);
    return worker;
}

ff_client_t *start_client(const char *endpoint) {
    ff_client_t *client = ff_client_new(endpoint, NULL, true, NULL);
    cr_assert_not_null(client);
    return client;
}

ff_request_t request_for(const char *text, ff_mode_t mode) {
    static GAsyncQueue *bodies; /* keeps them reachable */
    if (g_once_init_enter(&bodies))
        g_once_init_leave(&bodies, g_async_queue_new());
    GBytes *body = g_bytes_new(text, strlen(text));
    g_async_queue_push(bodies, body);
    ff_digest_t digest = ff_digest(text, strlen(text));
    g_autoptr(GBytes) parameters = g_bytes_new(NULL, 0);
    GBytes *job = ff_job_encode(echo_ability.kind, echo_ability.tool, parameters, &digest, 1);
    g_async_queue_push(bodies, job);
    return (ff_request_t){.job = job, .key = ff_digest_of(job), .inputs = {body}, .mode = mode};
}

bool expect_echo(ff_request_t *request) {
    const ff_answer_t *answer = &request->answer;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) outcome = ff_answer_outcome(answer, &error);
    if (!outcome)
        cr_assert_fail("%s", error ? error->message : "a miss");
    else if (answer->has_failed || !g_bytes_equal(outcome, request->inputs[0]))
        cr_assert_fail("the outcome is a failure, or another job's");
    bool cached = answer->cached;
    ff_answer_clear(&request->answer);
    return cached;
}

void expect_error(ff_request_t *request, ff_error_code_t code, const char *cause) {
    const GError *error = request->answer.error;
    cr_assert_null(request->answer.outcome);
    cr_assert(g_error_matches(error, FF_ERROR, code));
    cr_assert(strstr(error->message, cause), "%s", error->message);
    ff_answer_clear(&request->answer);
}

char *noise(size_t length) {
    g_autoptr(GRand) random = g_rand_new_with_seed(length);
    char *text = g_malloc0(length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(g_rand_int(random) | 1);
    return text;
}

bool ask_for_echo(ff_client_t *client, const char *text, ff_mode_t mode) {
    ff_request_t request = request_for(text, mode);
    ff_client_ask(client, &request, 1);
    return expect_echo(&request);
}

bool is_stored(ff_client_t *client, const char *text) {
    ff_request_t request = request_for(text, FF_MODE_LOOKUP);
    request.inputs[0] = NULL;
    ff_client_ask(client, &request, 1);
    cr_assert_null(request.answer.error);
    bool found = request.answer.outcome != NULL;
    ff_answer_clear(&request.answer);
    return found;
}

GAsyncQueue *submit(ff_client_t *client, ff_request_t *requests, size_t count) {
    GAsyncQueue *answered = g_async_queue_new();
    ff_client_submit(client, requests, count, ff_batch_announce, g_async_queue_ref(answered));
    return answered;
}

#include "tests/broker/fleet.h"

#include <criterion/criterion.h>
#include <signal.h>

atomic_int jobs_started;
_Atomic(const void *) last_body_seen;
static atomic_bool released;

ff_result_t *echo_job(GBytes *body, ff_recipe_t recipe) {
    last_body_seen = g_bytes_get_data(body, NULL);
    jobs_started++;
    g_autofree char *text = g_strndup(g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    if (g_str_equal(text, "kill"))
        raise(SIGKILL);
    while (g_str_has_prefix(text, "hold") && !released)
        g_usleep(1000);
    if (g_str_equal(text, "fail")) {
        g_autoptr(GBytes) failure = ff_result_encode_failure("as asked");
        return ff_result_decode(failure, NULL);
    }
    ff_result_t *result = ff_result_new();
    result->figures.frame_before = recipe.passes;
    result->edits = g_bytes_ref(body);
    return result;
}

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
        &(ff_worker_options_t){.endpoint = endpoint, .run_job = echo_job, .threads = threads}, NULL);
    cr_assert_not_null(worker);
    return worker;
}

ff_client_t *start_client(const char *endpoint) {
    ff_client_t *client = ff_client_new(endpoint, NULL, NULL);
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
    ff_recipe_t recipe = ff_recipe_default();
    return (ff_request_t){.key = ff_key(&digest, recipe), .recipe = recipe, .body = body, .mode = mode};
}

bool expect_echo(ff_request_t *request) {
    const ff_answer_t *answer = &request->answer;
    if (!answer->result || answer->error)
        cr_assert_fail("%s", answer->error ? answer->error->message : "a miss");
    else if (answer->result->failure.text)
        cr_assert_fail("%s", answer->result->failure.text);
    else if (!g_bytes_equal(answer->result->edits, request->body) ||
             answer->result->figures.frame_before != request->recipe.passes)
        cr_assert_fail("the result is another job's");
    bool cached = answer->cached;
    ff_answer_clear(&request->answer);
    return cached;
}

void expect_error(ff_request_t *request, ff_error_code_t code, const char *cause) {
    const GError *error = request->answer.error;
    cr_assert_null(request->answer.result);
    cr_assert(g_error_matches(error, FF_ERROR, code));
    cr_assert(strstr(error->message, cause), "%s", error->message);
    ff_answer_clear(&request->answer);
}

bool ask_for_echo(ff_client_t *client, const char *text, ff_mode_t mode) {
    ff_request_t request = request_for(text, mode);
    ff_client_ask(client, &request, 1);
    return expect_echo(&request);
}

bool is_stored(ff_client_t *client, const char *text) {
    ff_request_t request = request_for(text, FF_MODE_LOOKUP);
    request.body = NULL;
    ff_client_ask(client, &request, 1);
    cr_assert_null(request.answer.error);
    bool found = request.answer.result != NULL;
    ff_answer_clear(&request.answer);
    return found;
}

GAsyncQueue *submit(ff_client_t *client, ff_request_t *requests, size_t count) {
    GAsyncQueue *answered = g_async_queue_new();
    ff_client_submit(client, requests, count, ff_batch_announce, g_async_queue_ref(answered));
    return answered;
}

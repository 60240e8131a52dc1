/* What a client gets from a fleet in good health. */
#include "proto/limits.h"
#include "tests/broker/fleet.h"

#include <criterion/criterion.h>
#include <signal.h>

TestSuite(client, .init = scratch_create, .fini = scratch_remove, .timeout = 120);

/* Asks for `count` jobs in one batch, with `distinct` bodies among them. Returns how many were cached. */
static size_t ask_many(ff_client_t *client, size_t count, size_t distinct) {
    g_autofree ff_request_t *requests = g_new(ff_request_t, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text =
            g_strdup_printf("function %zu%*s", i % distinct, (int)(i % distinct % 600), "");
        requests[i] = request_for(text, FF_MODE_COMPUTE);
    }
    ff_client_ask(client, requests, count);
    size_t cached = 0;
    for (size_t i = 0; i < count; i++)
        cached += expect_echo(&requests[i]);
    return cached;
}

/* The batch is larger than the client's credit, so some duplicates find their result already stored. */
static void check_cold_then_warm(const char *cold_endpoint, const char *warm_endpoint) {
    for (size_t run = 0; run < 2; run++) {
        ff_broker_options_t options = {.endpoint = run ? warm_endpoint : cold_endpoint,
                                       .store = scratch_path("store")};
        g_autoptr(ff_broker_t) broker = start_broker(options);
        g_autoptr(ff_worker_t) first = start_worker(ff_broker_endpoint(broker), 3);
        g_autoptr(ff_worker_t) second = start_worker(ff_broker_endpoint(broker), 1);
        g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
        cr_assert_eq(ask_many(client, 3000, 700), run * 3000);
        cr_assert_eq(jobs_started, 700);
    }
}

Test(client, cold_then_warm_in_process) {
    check_cold_then_warm(NULL, NULL);
}

Test(client, cold_then_warm_over_tcp) {
    check_cold_then_warm(ANY_PORT, ANY_PORT);
}

Test(client, cold_then_warm_over_ipc) {
    g_autofree char *cold = g_strconcat("ipc://", scratch_path("cold"), NULL);
    g_autofree char *warm = g_strconcat("ipc://", scratch_path("warm"), NULL);
    check_cold_then_warm(cold, warm);
}

Test(client, modes_read_and_write_the_store_as_they_say) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.store = scratch_path("store")});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 1);
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    cr_assert_not(is_stored(client, "f"));
    cr_assert_eq(jobs_started, 0);
    cr_assert_not(ask_for_echo(client, "f", FF_MODE_NO_CACHE));
    cr_assert_not(is_stored(client, "f"));
    cr_assert_not(ask_for_echo(client, "f", FF_MODE_COMPUTE));
    cr_assert_not(ask_for_echo(client, "f", FF_MODE_COMPUTE), "this run computed it");
    cr_assert_eq(jobs_started, 2);

    g_autoptr(ff_client_t) later = start_client(ff_broker_endpoint(broker));
    cr_assert_not(ask_for_echo(later, "f", FF_MODE_NO_CACHE));
    cr_assert(ask_for_echo(later, "f", FF_MODE_LOOKUP));
    cr_assert(ask_for_echo(later, "f", FF_MODE_COMPUTE));
    cr_assert_eq(jobs_started, 3);
}

Test(client, a_broker_without_a_store_keeps_nothing_and_copies_no_body) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){0});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 1);
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    g_autofree char *text = g_strnfill(100000, 'x');
    ff_request_t request = request_for(text, FF_MODE_COMPUTE);
    ff_client_ask(client, &request, 1);
    cr_assert_not(expect_echo(&request));
    cr_assert_eq(last_body_seen, g_bytes_get_data(request.inputs[0], NULL));
    cr_assert_not(is_stored(client, text));
}

Test(client, a_failed_result_is_passed_on_and_not_stored) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.store = scratch_path("store")});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 1);
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    ff_request_t request = request_for("fail", FF_MODE_COMPUTE);
    ff_client_ask(client, &request, 1);
    g_autoptr(GBytes) outcome = ff_answer_outcome(&request.answer, NULL);
    cr_assert(request.answer.has_failed && g_bytes_equal(outcome, request.inputs[0]));
    ff_answer_clear(&request.answer);
    cr_assert_not(is_stored(client, "fail"));
}

Test(client, bad_requests_fail_alone) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.store = scratch_path("store")});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 1);
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    g_autoptr(GBytes) huge = g_bytes_new_take(g_malloc(FF_MAX_BODY_BYTES + 1), FF_MAX_BODY_BYTES + 1);
    ff_request_t requests[] = {request_for("impostor", FF_MODE_COMPUTE), request_for("f", FF_MODE_COMPUTE),
                               request_for("g", FF_MODE_COMPUTE), request_for("h", FF_MODE_COMPUTE)};
    requests[0].job = request_for("victim", FF_MODE_COMPUTE).job;
    requests[2].inputs[0] = huge;
    g_autoptr(GBytes) verbose = g_bytes_new_take(g_malloc0(FF_MAX_JOB_BYTES + 1), FF_MAX_JOB_BYTES + 1);
    requests[3].job = verbose;
    ff_client_ask(client, requests, G_N_ELEMENTS(requests));
    expect_error(&requests[0], FF_ERROR_INPUT, "digest");
    expect_echo(&requests[1]);
    expect_error(&requests[2], FF_ERROR_INPUT, "limit");
    expect_error(&requests[3], FF_ERROR_INPUT, "options");
    cr_assert(is_stored(client, "f"));
    cr_assert_not(is_stored(client, "victim"));
    ff_client_ask(client, NULL, 0);
}

Test(client, a_key_in_flight_is_computed_once_for_all_clients) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){0});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 2);
    g_autoptr(ff_client_t) first = start_client(ff_broker_endpoint(broker));
    g_autoptr(ff_client_t) second = start_client(ff_broker_endpoint(broker));
    ff_request_t requests[] = {request_for("hold", FF_MODE_COMPUTE), request_for("hold", FF_MODE_COMPUTE)};
    g_autoptr(GAsyncQueue) first_done = submit(first, &requests[0], 1);
    await_jobs_started(1);
    g_autoptr(GAsyncQueue) second_done = submit(second, &requests[1], 1);
    ask_for_echo(second, "overtakes", FF_MODE_COMPUTE);
    release_held_jobs();
    g_async_queue_pop(first_done);
    g_async_queue_pop(second_done);
    cr_assert_not(expect_echo(&requests[0]));
    cr_assert_not(expect_echo(&requests[1]));
    cr_assert_eq(jobs_started, 2);
}

static void *ask_repeatedly(void *client) {
    for (size_t i = 1; i <= 40; i++)
        cr_assert_eq(ask_many(client, i, 25), 0);
    return NULL;
}

Test(client, serves_many_threads) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.store = scratch_path("store")});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 4);
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    GThread *threads[6];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("asker", ask_repeatedly, client);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    cr_assert_eq(jobs_started, 25);
}

Test(client, two_brokers_in_one_process_share_a_store) {
    ff_broker_options_t options = {.store = scratch_path("store")};
    g_autoptr(ff_broker_t) first = start_broker(options);
    g_autoptr(ff_broker_t) second = start_broker(options);
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(first), 1);
    g_autoptr(ff_client_t) writer = start_client(ff_broker_endpoint(first));
    g_autoptr(ff_client_t) reader = start_client(ff_broker_endpoint(second));
    ask_for_echo(writer, "f", FF_MODE_COMPUTE);
    ff_broker_stop(first);
    cr_assert(ff_broker_wait(first, NULL));
    cr_assert(ask_for_echo(reader, "f", FF_MODE_COMPUTE));
}

Test(client, leaves_signals_alone) {
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){0});
    cr_assert_eq(signal(SIGINT, SIG_DFL), SIG_DFL);
    cr_assert_eq(signal(SIGTERM, SIG_DFL), SIG_DFL);
}

/* Brokers and workers that are missing, slow, stopped or killed. */
#include "broker/endpoint.h"
#include "broker/socket.h"
#include "tests/broker/fleet.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Clients note a silent broker in the user's runtime folder. */
static void set_up(void) {
    scratch_create();
    g_setenv("XDG_RUNTIME_DIR", scratch_path("."), true);
}

TestSuite(fault, .init = set_up, .fini = scratch_remove, .timeout = 120);

enum {
    QUICK_MS = 100,
};

static const char *ipc_endpoint(void) {
    g_autofree char *endpoint = g_strconcat("ipc://", scratch_path("socket"), NULL);
    return g_intern_string(endpoint);
}

/* Must come before this process's first socket, because libzmq's threads do not survive a fork. */
static pid_t fork_serving(void (*serve)(void)) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve();
        _exit(1);
    }
    cr_assert_gt(child, 0);
    return child;
}

static void serve_as_worker(void) {
    ff_worker_options_t options = {ipc_endpoint(), &echo_ability, 1, .threads = 1};
    ff_worker_wait(ff_worker_new(&options, NULL), NULL);
}

static void serve_as_broker(void) {
    ff_broker_options_t options = {.endpoint = ipc_endpoint(), .heartbeat_ms = QUICK_MS};
    ff_broker_wait(ff_broker_new(&options, NULL), NULL);
}

static void end_child(pid_t child) {
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void expect_unavailable(ff_client_t *client, const char *cause) {
    ff_request_t request = request_for("f", FF_MODE_COMPUTE);
    ff_client_ask(client, &request, 1);
    expect_error(&request, FF_ERROR_UNAVAILABLE, cause);
}

static void await_recovery(ff_client_t *client) {
    ff_request_t request = request_for("f", FF_MODE_COMPUTE);
    do {
        g_usleep(10000);
        ff_answer_clear(&request.answer);
        ff_client_ask(client, &request, 1);
    } while (request.answer.error);
    expect_echo(&request);
}

Test(fault, a_missing_broker_is_an_error_until_it_comes) {
    g_autoptr(ff_worker_t) worker = start_worker(ipc_endpoint(), 1);
    g_autoptr(ff_client_t) client = start_client(ipc_endpoint());
    g_autoptr(ff_client_t) inproc = start_client("inproc://nobody");
    for (int i = 0; i < 100; i++) /* the test would time out if each had to wait */
        expect_unavailable(client, "cannot be reached");
    expect_unavailable(inproc, "inproc://nobody cannot be reached");
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.endpoint = ipc_endpoint()});
    await_recovery(client);
}

Test(fault, a_missing_worker_is_an_error_until_it_comes) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.heartbeat_ms = QUICK_MS});
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    for (int i = 0; i < 1000; i++)
        expect_unavailable(client, "has no worker");
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 1);
    await_recovery(client);
}

static void check_broker_process_gets(int signal_number) {
    pid_t broker = fork_serving(serve_as_broker);
    g_autoptr(ff_worker_t) worker = start_worker(ipc_endpoint(), 1);
    g_autoptr(ff_client_t) client = start_client(ipc_endpoint());
    await_recovery(client);
    kill(broker, signal_number);
    waitpid(broker, NULL, WUNTRACED);
    expect_unavailable(client, "no longer answers");
    end_child(broker);
}

Test(fault, a_killed_broker_is_an_error) {
    check_broker_process_gets(SIGKILL);
}

Test(fault, a_frozen_broker_is_an_error) {
    check_broker_process_gets(SIGSTOP);
}

Test(fault, open_requests_fail_when_the_broker_stops_or_the_client_closes) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){0});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 2);
    g_autoptr(ff_client_t) stays = start_client(ff_broker_endpoint(broker));
    ff_client_t *closes = start_client(ff_broker_endpoint(broker));
    ff_request_t requests[] = {request_for("hold 1", FF_MODE_COMPUTE),
                               request_for("hold 2", FF_MODE_COMPUTE)};
    g_autoptr(GAsyncQueue) closed = submit(closes, &requests[0], 1);
    g_autoptr(GAsyncQueue) stopped = submit(stays, &requests[1], 1);
    await_jobs_started(2);
    ff_client_destroy(closes);
    cr_assert_not_null(g_async_queue_try_pop(closed));
    expect_error(&requests[0], FF_ERROR_UNAVAILABLE, "closed");
    ff_broker_stop(broker);
    g_async_queue_pop(stopped);
    expect_error(&requests[1], FF_ERROR_UNAVAILABLE, "cannot be reached");
    release_held_jobs();
}

Test(fault, a_worker_keeps_its_job_through_many_heartbeats) {
    g_autoptr(ff_broker_t) broker =
        start_broker((ff_broker_options_t){.endpoint = ANY_PORT, .heartbeat_ms = QUICK_MS});
    g_autoptr(ff_worker_t) worker = start_worker(ff_broker_endpoint(broker), 1);
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    ff_request_t request = request_for("hold", FF_MODE_COMPUTE);
    g_autoptr(GAsyncQueue) done = submit(client, &request, 1);
    await_jobs_started(1);
    g_usleep(G_TIME_SPAN_MILLISECOND * QUICK_MS * 2 * FF_SILENT_BEATS);
    release_held_jobs();
    g_async_queue_pop(done);
    expect_echo(&request);
    cr_assert_eq(jobs_started, 1);
}

Test(fault, a_stopped_worker_hands_its_job_back) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.endpoint = ANY_PORT});
    g_autoptr(ff_client_t) client = start_client(ff_broker_endpoint(broker));
    ff_request_t request = request_for("hold", FF_MODE_COMPUTE);
    g_autoptr(GAsyncQueue) done = submit(client, &request, 1);
    ff_worker_t *workers[4]; /* more than a job has attempts */
    for (int i = 0; i < 4; i++) {
        if (i > 0)
            ff_worker_stop(workers[i - 1]);
        workers[i] = start_worker(ff_broker_endpoint(broker), 1);
        await_jobs_started(i + 1);
    }
    release_held_jobs();
    g_async_queue_pop(done);
    expect_echo(&request);
    for (int i = 0; i < 4; i++)
        ff_worker_destroy(workers[i]);
}

Test(fault, a_job_that_kills_three_workers_fails_alone) {
    pid_t workers[4];
    for (int i = 0; i < 4; i++)
        workers[i] = fork_serving(serve_as_worker);
    g_autoptr(ff_broker_t) broker =
        start_broker((ff_broker_options_t){.endpoint = ipc_endpoint(), .heartbeat_ms = 2 * QUICK_MS});
    g_autoptr(ff_client_t) client = start_client(ipc_endpoint());
    await_recovery(client);
    ff_request_t requests[20] = {request_for("kill", FF_MODE_COMPUTE)};
    for (int i = 1; i < 20; i++)
        requests[i] = request_for((char[]){(char)('a' + i), '\0'}, FF_MODE_COMPUTE);
    ff_client_ask(client, requests, 20);
    expect_error(&requests[0], FF_ERROR_UNAVAILABLE, "gave up on a job");
    for (int i = 1; i < 20; i++)
        expect_echo(&requests[i]);
    ask_for_echo(client, "one worker is left", FF_MODE_COMPUTE);
    for (int i = 0; i < 4; i++)
        end_child(workers[i]);
}

static GBytes *await_message(ff_socket_t *socket) {
    GBytes *route = NULL;
    g_auto(ff_frames_t) frames = {0};
    while (!ff_socket_receive(socket, &route, &frames))
        g_usleep(1000);
    return route;
}

Test(fault, a_greeting_that_a_dying_broker_took_is_repeated) {
    ff_socket_t *dying = ff_socket_listen(ANY_PORT, NULL, NULL);
    g_autofree char *endpoint = ff_socket_endpoint(dying);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    ff_request_t request = request_for("f", FF_MODE_LOOKUP);
    g_autoptr(GAsyncQueue) done = submit(client, &request, 1);
    g_bytes_unref(await_message(dying));
    ff_socket_close(dying, false);
    g_autoptr(ff_broker_t) broker = NULL;
    while (!broker) {
        g_usleep(1000); /* libzmq frees the port in the background */
        broker = ff_broker_new(&(ff_broker_options_t){.endpoint = endpoint}, NULL);
    }
    g_async_queue_pop(done);
    cr_assert_null(request.answer.error, "%s", request.answer.error->message);
}

Test(fault, a_broker_that_is_slow_to_welcome_gets_as_long_as_a_silent_one) {
    ff_socket_t *socket = ff_socket_listen(ipc_endpoint(), NULL, NULL);
    g_autoptr(ff_client_t) client = start_client(ipc_endpoint());
    ff_request_t request = request_for("f", FF_MODE_LOOKUP);
    g_autoptr(GAsyncQueue) done = submit(client, &request, 1);
    g_autoptr(GBytes) greeter = await_message(socket);
    for (int i = 0; i < FF_SILENT_BEATS; i++) {
        g_autoptr(GBytes) route = await_message(socket);
        cr_assert(g_bytes_equal(route, greeter), "the session ended at beat %d", i + 1);
    }
    g_async_queue_pop(done);
    expect_error(&request, FF_ERROR_UNAVAILABLE, "does not answer");
    ff_socket_close(socket, false);
}

Test(fault, a_broker_that_resets_every_greeting_is_an_error) {
    ff_socket_t *socket = ff_socket_listen(ipc_endpoint(), NULL, NULL);
    g_autoptr(ff_client_t) client = start_client(ipc_endpoint());
    ff_request_t request = request_for("f", FF_MODE_COMPUTE);
    g_autoptr(GAsyncQueue) done = submit(client, &request, 1);
    ff_message_t reset = ff_message(FF_COMMAND_RESET);
    g_auto(ff_frames_t) frames = ff_wire_encode(&reset);
    while (!g_async_queue_try_pop(done)) {
        g_autoptr(GBytes) route = await_message(socket);
        ff_socket_send(socket, route, &frames);
    }
    expect_error(&request, FF_ERROR_UNAVAILABLE, "lost touch");
    ff_socket_close(socket, false);
}

/* Plays a broker of the next version, which answers one greeting. */
static void answer_as_version_3(ff_socket_t *socket) {
    g_autoptr(GBytes) route = NULL;
    g_auto(ff_frames_t) hello = {0};
    while (!ff_socket_receive(socket, &route, &hello))
        g_usleep(1000);
    g_auto(ff_frames_t) reply = {0};
    ff_frames_add(&reply, g_bytes_new(NULL, 0));
    ff_frames_add(&reply, g_bytes_new("framefold/3", 11));
    cr_assert(ff_socket_send(socket, route, &reply));
}

Test(fault, a_broker_of_another_version_is_named) {
    const char *cause = "speaks protocol version 3, and this framefold version 2";
    ff_socket_t *socket = ff_socket_listen(ipc_endpoint(), NULL, NULL);
    g_autoptr(ff_client_t) client = start_client(ipc_endpoint());
    g_autoptr(ff_worker_t) worker = start_worker(ipc_endpoint(), 1);
    answer_as_version_3(socket);
    answer_as_version_3(socket);
    expect_unavailable(client, cause);
    g_autoptr(GError) error = NULL;
    cr_assert_not(ff_worker_wait(worker, &error));
    cr_assert(strstr(error->message, cause), "%s", error->message);
    ff_socket_close(socket, false);
}

/* These check the rule without binding anything. */
Test(fault, only_loopback_is_allowed_unless_insecure) {
    const char *open[] = {"tcp://*:7000", "tcp://0.0.0.0:7000", "tcp://[::]:7000", "tcp://eth0:7000",
                          "tcp://127.0.0.1.example:7000"};
    for (size_t i = 0; i < G_N_ELEMENTS(open); i++) {
        cr_assert_not(ff_endpoint_check_listen(open[i], false, NULL), "%s", open[i]);
        cr_assert(ff_endpoint_check_listen(open[i], true, NULL), "%s", open[i]);
    }
    const char *closed[] = {"tcp://127.0.0.1:*", "tcp://127.1.2.3:7000", "tcp://[::1]:7000",
                            "tcp://localhost:1"};
    for (size_t i = 0; i < G_N_ELEMENTS(closed); i++)
        cr_assert(ff_endpoint_check_listen(closed[i], false, NULL), "%s", closed[i]);
    const char *malformed[] = {
        "",       "host:7000",      "tcp://host", "tcp://:7000", "tcp://host:70000", "tcp://host:*",
        "ipc://", "udp://host:7000"};
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
        cr_assert_not(ff_endpoint_check(malformed[i], NULL), "%s", malformed[i]);
}

static void expect_cannot_listen(const char *endpoint, const char *cause) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(ff_broker_new(&(ff_broker_options_t){.endpoint = endpoint}, &error));
    cr_assert(strstr(error->message, cause), "%s", error->message);
}

Test(fault, a_broker_takes_no_endpoint_that_is_in_use) {
    g_autoptr(ff_broker_t) tcp = start_broker((ff_broker_options_t){.endpoint = "tcp://localhost:*"});
    expect_cannot_listen(ff_broker_endpoint(tcp), "in use");
    g_autoptr(ff_broker_t) ipc = start_broker((ff_broker_options_t){.endpoint = ipc_endpoint()});
    expect_cannot_listen(ipc_endpoint(), "in use");
    cr_assert(g_file_set_contents(scratch_path("notes"), "keep me", -1, NULL));
    g_autofree char *over_file = g_strconcat("ipc://", scratch_path("notes"), NULL);
    expect_cannot_listen(over_file, "a file is in the way");
}

Test(fault, a_connection_to_itself_is_no_refusal) {
    ff_socket_t *mirror = ff_socket_listen(ANY_PORT, NULL, NULL);
    g_autofree char *endpoint = ff_socket_endpoint(mirror);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    ff_request_t request = request_for("f", FF_MODE_COMPUTE);
    g_autoptr(GAsyncQueue) answered = submit(client, &request, 1);
    g_autoptr(GBytes) route = NULL;
    g_auto(ff_frames_t) hello = {0};
    while (!ff_socket_receive(mirror, &route, &hello))
        g_usleep(1000);
    cr_assert(ff_socket_send(mirror, route, &hello));
    g_async_queue_pop(answered);
    expect_error(&request, FF_ERROR_UNAVAILABLE, "cannot be reached");
    ff_socket_close(mirror, false);
}

Test(fault, a_worker_counts_only_the_processors_that_it_may_use) {
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_assert_eq(ff_worker_default_threads(), 1);
}

/* The broker's side of the protocol, message by message and beat by beat. */
#include "broker/scheduler.h"
#include "proto/compression.h"
#include "proto/result.h"
#include "tests/broker/scripted_peers.h"

Test(dispatcher, a_worker_of_another_algorithm_gets_no_job) {
    speak(1);
    ff_message_t greeting = hello(WORKER, 1);
    greeting.header.algorithm_version = 999;
    say(WORKER, greeting);
    expect(WORKER, FF_COMMAND_WELCOME);
    join(CLIENT, 0);
    ask(CLIENT, 1);
    expect_ending(CLIENT, FF_ENDING_NO_WORKER);
    expect(WORKER, FF_COMMAND_END);
}

Test(dispatcher, a_later_protocol_is_refused_with_both_named) {
    g_auto(ff_frames_t) frames = {0};
    ff_frames_add(&frames, g_bytes_new(NULL, 0));
    ff_frames_add(&frames, g_bytes_new("framefold/7", 11));
    say_frames(CLIENT, &frames);
    expect_refusal(CLIENT, "protocol version 7, and this framefold version 2");
}

TEST_BOTH(a_stranger_is_told_to_start_afresh) {
    ask(CLIENT, 1);
    expect(CLIENT, FF_COMMAND_RESET);
}

Test(dispatcher, credits_bound_requests_bodies_and_jobs) {
    speak(1);
    uint32_t credit = join(CLIENT, 0);
    for (uint32_t i = 0; i < credit; i++)
        ask_sized(CLIENT, i, 1 << 20);
    join(WORKER, 2);
    int bodies = 0;
    for (ff_message_t need; (need = take(CLIENT)).command == FF_COMMAND_NEED; bodies++)
        supply(CLIENT, need.header.id, need.header.id);
    cr_assert(bodies >= 2 && bodies <= 32, "%d bodies", bodies);
    expect(WORKER, FF_COMMAND_JOB);
    expect(WORKER, FF_COMMAND_JOB);
    expect(WORKER, FF_COMMAND_END);
    ask(CLIENT, credit);
    expect_refusal(CLIENT, "requests open");
}

TEST_BOTH(a_result_counts_only_from_the_holder) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask_and_supply(CLIENT, 1);
    uint64_t lease = expect(WORKER, FF_COMMAND_JOB).header.id;
    join(OTHER_WORKER, 1);
    report(OTHER_WORKER, lease, body_of(2));
    expect_refusal(OTHER_WORKER, "does not hold");
    join(OTHER_CLIENT, 0);
    report(OTHER_CLIENT, lease, body_of(2));
    expect_refusal(OTHER_CLIENT, "not its to send");
    cr_assert_not(has_record(1));
    report(WORKER, lease, body_of(1));
    expect_ending(CLIENT, FF_ENDING_COMPUTED);
    cr_assert(has_record(1));
}

TEST_BOTH(a_lease_runs_out_and_the_late_result_is_ignored) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask_and_supply(CLIENT, 1);
    uint64_t late = expect(WORKER, FF_COMMAND_JOB).header.id;
    join(OTHER_WORKER, 1);
    unsigned alive = 1 << CLIENT | 1 << WORKER | 1 << OTHER_WORKER;
    pass_beats(LEASE_BEATS, alive);
    expect(OTHER_WORKER, FF_COMMAND_END);
    pass_beats(1, alive);
    uint64_t lease = expect(OTHER_WORKER, FF_COMMAND_JOB).header.id;
    if (versions[WORKER] > 1)
        cr_assert_eq(expect(WORKER, FF_COMMAND_CANCEL).header.id, late);
    report(WORKER, late, body_of(2));
    expect(WORKER, FF_COMMAND_END);
    expect(CLIENT, FF_COMMAND_END);
    report(OTHER_WORKER, lease, body_of(1));
    expect(CLIENT, FF_COMMAND_ANSWER);
    cr_assert(has_record(1));
}

TEST_BOTH(three_silent_workers_fail_a_job_but_not_its_bystander) {
    join(CLIENT, 0);
    join(WORKER, 2);
    ask_and_supply(CLIENT, 1);
    ask_and_supply(CLIENT, 2);
    expect(WORKER, FF_COMMAND_JOB);
    expect(WORKER, FF_COMMAND_JOB);
    for (int attempt = 1; attempt < FF_MAX_ATTEMPTS; attempt++) {
        pass_beats(FF_SILENT_BEATS + 1, 1 << CLIENT);
        join(WORKER, 2);
        cr_assert(g_bytes_equal(expect(WORKER, FF_COMMAND_JOB).payload, body_of(1)));
        expect(WORKER, FF_COMMAND_END);
    }
    pass_beats(FF_SILENT_BEATS + 1, 1 << CLIENT);
    expect_abandoned(CLIENT);

    join(WORKER, 2);
    do_one_job();
    expect(CLIENT, FF_COMMAND_ANSWER);
    cr_assert(!has_record(1) && has_record(2));
    ask(CLIENT, 1);
    expect_abandoned(CLIENT);
    expect(WORKER, FF_COMMAND_END);

    pass_beats(LEASE_BEATS, 1 << CLIENT | 1 << WORKER);
    ask_and_supply(CLIENT, 1);
    do_one_job();
    cr_assert(has_record(1), "abandonment expires");
}

TEST_BOTH(a_worker_that_may_be_frozen_gets_no_job) {
    join(CLIENT, 0);
    join(WORKER, 1);
    pass_beats(3, 1 << CLIENT);
    ask_and_supply(CLIENT, 1);
    expect(WORKER, FF_COMMAND_END);
    say(WORKER, ff_message(FF_COMMAND_HEARTBEAT));
    expect(WORKER, FF_COMMAND_JOB);
}

/* Supplies every body that is sent for, and returns how many answers came. */
static int serve_needs(int client) {
    int answers = 0;
    for (ff_message_t message; (message = take(client)).command != FF_COMMAND_END;) {
        if (message.command == FF_COMMAND_NEED)
            supply(client, message.header.id, message.header.id);
        answers += message.command == FF_COMMAND_ANSWER;
    }
    return answers;
}

TEST_BOTH(a_newcomer_does_not_wait_for_a_bulk_run) {
    join(CLIENT, 0);
    join(WORKER, 2);
    for (int number = 0; number < 1000; number++)
        ask(CLIENT, number);
    for (int i = 0; i < 100; i++) {
        serve_needs(CLIENT);
        do_one_job();
    }
    serve_needs(CLIENT);
    join(OTHER_CLIENT, 0);
    ask_and_supply(OTHER_CLIENT, 5000);
    for (int i = 0; i < 3; i++) /* the two that the worker held, and the newcomer's */
        do_one_job();
    expect(OTHER_CLIENT, FF_COMMAND_ANSWER);
}

TEST_BOTH(a_client_that_sends_no_bodies_does_not_stop_the_others) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 2);
    for (int number = 0; number < 1000; number++)
        ask(CLIENT, number);
    for (int number = 1000; number < 1100; number++)
        ask(OTHER_CLIENT, number);
    for (int answers = serve_needs(OTHER_CLIENT); answers < 100; answers += serve_needs(OTHER_CLIENT))
        do_one_job();
}

Test(dispatcher, clients_get_equal_shares_of_the_work) {
    speak(1);
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    for (int number = 0; number < 1000; number++)
        ask_sized(CLIENT, number, 100000);
    for (int number = 1000; number < 2000; number++)
        ask_sized(OTHER_CLIENT, number, 400000);
    join(WORKER, 2);
    int small = 0;
    int large = 0;
    while (small + large < 500) {
        small += serve_needs(CLIENT);
        large += serve_needs(OTHER_CLIENT);
        do_one_job();
    }
    cr_assert(large >= 95 && large <= 105, "%d small jobs and %d large ones", small, large);
}

Test(dispatcher, a_large_function_overtakes_small_ones_but_not_for_ever) {
    speak(1);
    join(CLIENT, 0);
    ask_sized(CLIENT, 5000, 8 << 20); /* nothing more is fetched until a worker comes */
    expect(CLIENT, FF_COMMAND_NEED);
    for (int number = 0; number < 500; number++)
        ask_sized(CLIENT, number, 1000);
    ask_sized(CLIENT, 500, 1000000);
    for (int number = 501; number < 1000; number++)
        ask_sized(CLIENT, number, 100000);
    join(WORKER, 200);
    cr_assert_eq(expect(CLIENT, FF_COMMAND_NEED).header.id, 500);
    int position = 1;
    while (expect(CLIENT, FF_COMMAND_NEED).header.id != 0)
        position++;
    cr_assert_lt(position, 100);
}

TEST_BOTH(the_bytes_of_bodies_are_bounded_too) {
    join(CLIENT, 0);
    join(WORKER, 1000);
    for (int number = 0; number < 100; number++)
        ask_sized(CLIENT, number, 16 << 20);
    int bodies = 0;
    while (take(CLIENT).command == FF_COMMAND_NEED)
        bodies++;
    cr_assert_eq(bodies, 16);
}

TEST_BOTH(once_one_client_has_waited_for_a_worker_the_next_need_not) {
    join(CLIENT, 0);
    ask(CLIENT, 1);
    expect(CLIENT, FF_COMMAND_NEED);
    pass_beats(FF_WAITING_BEATS, 1 << CLIENT);
    expect_ending(CLIENT, FF_ENDING_NO_WORKER);
    join(OTHER_CLIENT, 0);
    ask(OTHER_CLIENT, 1);
    expect_ending(OTHER_CLIENT, FF_ENDING_NO_WORKER);
    join(WORKER, 1);
    ask(OTHER_CLIENT, 1);
    expect(OTHER_CLIENT, FF_COMMAND_NEED);
}

Test(dispatcher, an_unknown_service_is_an_error_but_no_offence) {
    join(CLIENT, 0);
    ff_message_t call = ff_message(FF_COMMAND_CALL);
    call.header.service = 999;
    say(CLIENT, call);
    cr_assert_str_eq(expect(CLIENT, FF_COMMAND_REPLY).header.text, "there is no service 999");
    call.header.service = FF_SERVICE_STATUS;
    say(CLIENT, call);
    cr_assert_str_empty(expect(CLIENT, FF_COMMAND_REPLY).header.text);
}

TEST_BOTH(another_waiter_supplies_a_body_that_is_withheld) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 1);
    ask(CLIENT, 1);
    ask(OTHER_CLIENT, 1);
    expect(CLIENT, FF_COMMAND_NEED);
    expect(OTHER_CLIENT, FF_COMMAND_END);
    pass_beats(LEASE_BEATS + 2, 1 << CLIENT | 1 << OTHER_CLIENT | 1 << WORKER);
    supply(OTHER_CLIENT, expect(OTHER_CLIENT, FF_COMMAND_NEED).header.id, 1);
    expect(WORKER, FF_COMMAND_JOB);
}

Test(dispatcher, empty_inputs_and_chunks_do_not_excuse_a_client_that_withholds) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 1);
    ask(CLIENT, 1);
    ask(OTHER_CLIENT, 1);
    for (int beat = 0; beat < LEASE_BEATS + 2; beat++) {
        say(CLIENT, ff_message(FF_COMMAND_CHUNK));
        supply(CLIENT, 2, 2);
        pass_beats(1, 1 << OTHER_CLIENT | 1 << WORKER);
    }
    expect(OTHER_CLIENT, FF_COMMAND_NEED);
}

Test(dispatcher, an_input_that_keeps_coming_may_take_longer_than_a_lease) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask_sized(CLIENT, 1, 100 << 20);
    expect(CLIENT, FF_COMMAND_NEED);
    g_autoptr(GBytes) part = g_bytes_new_take(g_malloc0(FF_CHUNK_BYTES), FF_CHUNK_BYTES);
    ff_message_t chunk = ff_message(FF_COMMAND_CHUNK);
    chunk.payload = part;
    for (int beat = 0; beat < 3 * LEASE_BEATS; beat++) {
        say(CLIENT, chunk);
        pass_beats(1, 1 << WORKER);
    }
    expect(CLIENT, FF_COMMAND_END);
}

Test(dispatcher, a_short_time_limit_does_not_fail_another_clients_request) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 2);
    ask_long(CLIENT, 1, 1);
    serve_needs(CLIENT);
    ff_message_t failure = ff_message(FF_COMMAND_RESULT);
    failure.header.id = expect(WORKER, FF_COMMAND_JOB).header.id;
    failure.header.ending = FF_ENDING_FAILED;
    ask_long(OTHER_CLIENT, 1, 600);
    say(WORKER, failure);
    expect(OTHER_CLIENT, FF_COMMAND_END);
    ff_message_t job = expect(WORKER, FF_COMMAND_JOB);
    cr_assert_eq(job.header.seconds, 600);
    report(WORKER, job.header.id, job.payload);
    expect_ending(OTHER_CLIENT, FF_ENDING_COMPUTED);
}

Test(dispatcher, an_input_that_compression_has_made_larger_is_wrong) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask(CLIENT, 1);
    expect(CLIENT, FF_COMMAND_NEED);
    ff_digest_t digest = ff_digest_of(body_of(1));
    g_autoptr(GBytes) larger = ff_zstd_compress(body_of(1), 1);
    ff_message_t input = ff_message(FF_COMMAND_INPUT);
    input.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    input.header.compressed = true;
    input.payload = larger;
    say(CLIENT, input);
    expect_ending(CLIENT, FF_ENDING_WRONG_INPUT);
}

static void ask_of_tool(int client, uint64_t id, unsigned tool, GBytes *input, uint32_t seconds) {
    g_autofree char *name = g_strdup_printf("%u", tool);
    g_autoptr(GBytes) parameters = g_bytes_new(&id, sizeof id);
    ff_digest_t digest = ff_digest_of(input);
    g_autoptr(GBytes) job = ff_job_encode(echo_ability.kind, name, parameters, &digest, 1);
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.id = id;
    request.job = ff_data_of(job);
    request.n_sizes = 1;
    request.sizes = (uint32_t[]){g_bytes_get_size(input)};
    request.seconds = seconds;
    ff_message_t message = ff_message(FF_COMMAND_ASK);
    message.header.n_requests = 1;
    message.header.requests = (Framefold__Request *[]){&request};
    say(client, message);
}

Test(dispatcher, only_so_many_tools_are_waited_for) {
    join(CLIENT, 0);
    for (unsigned tool = 0; tool < 300; tool++)
        ask_of_tool(CLIENT, tool, tool, body_of(0), 0);
    int refused = 0;
    for (ff_message_t message; (message = take(CLIENT)).command != FF_COMMAND_END;)
        refused += message.header.ending == FF_ENDING_NO_WORKER;
    cr_assert_eq(refused, 300 - 256);
}

Test(dispatcher, short_jobs_overtake_a_long_one_but_not_for_ever) {
    ff_message_t greeting = hello(WORKER, 1);
    Framefold__Job second = *greeting.header.abilities[0];
    second.tool = "2";
    greeting.header.abilities = (Framefold__Job *[]){greeting.header.abilities[0], &second};
    greeting.header.n_abilities = 2;
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    g_autoptr(GBytes) large = g_bytes_new_take(g_malloc0(FF_CHUNK_BYTES), FF_CHUNK_BYTES);
    for (int id = 0; id < 1000; id++)
        ask_of_tool(CLIENT, id, 2, large, 0);
    ff_digest_t digest = ff_digest_of(large);
    ff_message_t input = ff_message(FF_COMMAND_INPUT);
    input.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    input.payload = large;
    say(CLIENT, input);
    ask_long(OTHER_CLIENT, 1, 600);
    serve_needs(OTHER_CLIENT);
    say(WORKER, greeting);
    expect(WORKER, FF_COMMAND_WELCOME);
    int overtaking = 0;
    for (ff_message_t job; (job = expect(WORKER, FF_COMMAND_JOB)).header.seconds == 0; overtaking++)
        report(WORKER, job.header.id, body_of(0));
    cr_assert(overtaking >= 500 && overtaking <= 520, "%d", overtaking);
}

/* What is in an inbox has not been read. */
TEST_BOTH(a_new_session_brings_no_new_share_of_unread_answers) {
    g_autoptr(GBytes) large = g_bytes_new_take(g_malloc0(5 << 20), 5 << 20);
    ff_digest_t key = key_of(1, versions[CLIENT]);
    ff_store_put(store, &key, large);
    for (int session = 0; session < 20; session++) {
        say(CLIENT, hello(CLIENT, 0));
        ask(CLIENT, 1);
        say(CLIENT, ff_message(FF_COMMAND_GOODBYE));
        ff_dispatcher_beat(dispatcher);
    }
    int answers = 0;
    for (ff_message_t message; (message = take(CLIENT)).command != FF_COMMAND_END;)
        answers += message.command == FF_COMMAND_ANSWER;
    cr_assert_eq(answers, 7, "%d answers", answers);
}

/* Seeded traffic, some of it damaged, stores no wrong result and loses no request. */
#include "tests/broker/scripted_peers.h"

static void say_damaged(int peer, GRand *random) {
    ff_message_t message = hello(peer, g_rand_int_range(random, 0, 3));
    message.command = g_rand_int_range(random, 0, FF_COMMAND_END + 1);
    g_auto(ff_frames_t) whole = ff_wire_encode(&message);
    g_auto(ff_frames_t) frames = {0};
    for (size_t i = 0, count = g_rand_int_range(random, 0, FF_FRAME_COUNT + 3); i < count; i++) {
        uint32_t noise = g_rand_int(random);
        bool keep = i < FF_FRAME_COUNT && noise % 7 != 0;
        ff_frames_add(&frames, keep ? g_bytes_ref(whole.parts[i]) : g_bytes_new(&noise, noise % 5));
    }
    say_frames(peer, &frames);
}

/* Does what the next message calls for, though a body may be another function's. */
static void react(int peer, GRand *random) {
    ff_message_t message = take(peer);
    if (message.command == FF_COMMAND_NEED)
        supply(peer, message.header.id, message.header.id + (g_rand_int_range(random, 0, 8) == 0));
    else if (message.command == FF_COMMAND_JOB)
        report(peer, message.header.id, message.payload);
    else if (message.command == FF_COMMAND_RESET)
        say(peer, hello(peer, g_rand_int_range(random, 1, 4)));
}

/* Once all peers stay and reply, every open request gets its answer. */
static void expect_all_to_drain(GRand *random) {
    for (int beat = 0; beat < 20 * LEASE_BEATS; beat++) {
        pass_beats(1, (1 << PEER_COUNT) - 1);
        for (int step = 0; step < 100 * PEER_COUNT; step++)
            react(step % PEER_COUNT, random);
    }
    ff_message_t call = ff_message(FF_COMMAND_CALL);
    call.header.service = FF_SERVICE_STATUS;
    say(CLIENT, call);
    const Framefold__Status *status =
        ff_message_unpack(&arena, &framefold__status__descriptor, expect(CLIENT, FF_COMMAND_REPLY).payload);
    cr_assert(status->queued == 0 && status->running == 0);
}

static void check_random_traffic(uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int step = 0; step < 100000; step++) {
        int peer = g_rand_int_range(random, 0, PEER_COUNT);
        int choice = g_rand_int_range(random, 0, 100);
        if (choice < 1) {
            say_damaged(peer, random);
        } else if (choice < 2) {
            say(peer, ff_message(FF_COMMAND_GOODBYE));
        } else if (choice < 8) {
            pass_beats(1, g_rand_int(random));
        } else if (choice < 25 && peer < WORKER) {
            ask_long(peer, step / 50 + g_rand_int_range(random, 0, 20), choice % 3);
        } else {
            react(peer, random);
        }
    }
    expect_all_to_drain(random);
    int records = 0;
    for (int number = 0; number < 2020; number++)
        records += has_record(number);
    cr_assert_gt(records, 500);
}

TEST_BOTH(random_traffic_stores_no_wrong_result_and_loses_no_request) {
    check_random_traffic(1);
}

Test(dispatcher, random_traffic_of_both_protocols_at_once) {
    versions[OTHER_CLIENT] = versions[OTHER_WORKER] = 1;
    check_random_traffic(2);
}

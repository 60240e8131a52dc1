/* Clients and workers that talk to a dispatcher without sockets or a clock. Peers are numbers. Each test of
 * the suite `dispatcher` gets a new one, with an empty store. */
#pragma once

#include "broker/dispatcher.h"
#include "tests/broker/fleet.h"

#include <criterion/criterion.h>

enum {
    CLIENT,
    OTHER_CLIENT,
    WORKER,
    OTHER_WORKER,
    PEER_COUNT,
    LEASE_BEATS = 8,
};

extern ff_dispatcher_t *dispatcher;
extern ff_store_t *store;
extern ff_arena_t arena;
extern uint32_t versions[PEER_COUNT];

/* Runs the body that follows once in each protocol. */
#define TEST_BOTH(name)                                                                                      \
    static void name(void);                                                                                  \
    Test(dispatcher, name##_in_protocol_1) {                                                                 \
        speak(1);                                                                                            \
        name();                                                                                              \
    }                                                                                                        \
    Test(dispatcher, name##_in_protocol_2) {                                                                 \
        name();                                                                                              \
    }                                                                                                        \
    static void name(void)

void speak(uint32_t version);

/* The peer's next message but for heartbeats and inputs; FF_COMMAND_END if there is none. */
ff_message_t take(int peer);

ff_message_t expect(int peer, ff_wire_command_t command);
void expect_refusal(int peer, const char *cause);
void say_frames(int peer, const ff_frames_t *frames);
void say(int peer, ff_message_t message);
ff_message_t hello(int peer, uint32_t credit);
uint32_t join(int peer, uint32_t credit);
GBytes *body_of(uint64_t number);
ff_digest_t key_of(uint64_t number, uint32_t version);
void ask_sized(int client, uint64_t number, uint32_t bytes);
void ask_long(int client, uint64_t number, uint32_t seconds);
void ask(int client, uint64_t number);
void supply(int client, uint64_t id, uint64_t number);
void ask_and_supply(int client, uint64_t number);
void report(int worker, uint64_t id, GBytes *body);
void do_one_job(void);

/* Lets beats pass, in which the peers whose bits are set stay alive. */
void pass_beats(int beats, unsigned alive);

/* True if the function has a result, which must be its own. */
bool has_record(uint64_t number);

void expect_ending(int client, ff_ending_t ending);
void expect_abandoned(int client);

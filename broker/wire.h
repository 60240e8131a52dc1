/* Messages as frames, with no socket. docs/protocol.md and proto/wire.proto are the specification.
 *
 * Timeouts count heartbeats and read no clock, so that suspending a local run causes none. */
#pragma once

#include "proto/arena.h"
#include "proto/error.h"
#include "proto/wire.pb-c.h"

enum {
    FF_PROTOCOL_VERSION = 2, /* the broker speaks version 1 too */
    FF_MAX_HEADER_BYTES = 256 << 10,
    FF_CHUNK_BYTES = 128 << 10,
    FF_MAX_JOB_BYTES = 16 << 10, /* encoded, without its inputs */
    FF_MAX_JOB_INPUTS = 4,
    FF_MAX_ABILITIES = 64,
    FF_CLIENT_CREDIT = 1024,
    FF_MAX_CREDIT = 2048,     /* open requests of a client, or jobs in the hands of a worker */
    FF_HEARTBEAT_MS = 1000,   /* until the broker names another interval */
    FF_SILENT_BEATS = 5,      /* a peer that says nothing for more than these is gone */
    FF_UNCONNECTED_BEATS = 3, /* a broker that takes no connection for these is unreachable */
    FF_MAX_ATTEMPTS = 3,
    FF_WAITING_BEATS = 4, /* for which requests wait for a worker that may be starting */
};

typedef enum {
    FF_COMMAND_CLIENT_HELLO = 1,
    FF_COMMAND_WORKER_HELLO,
    FF_COMMAND_WELCOME,
    FF_COMMAND_REFUSE,
    FF_COMMAND_RESET,
    FF_COMMAND_HEARTBEAT,
    FF_COMMAND_GOODBYE,
    FF_COMMAND_ASK,
    FF_COMMAND_NEED,
    FF_COMMAND_INPUT,
    FF_COMMAND_ANSWER,
    FF_COMMAND_JOB,
    FF_COMMAND_RESULT,
    FF_COMMAND_CALL,
    FF_COMMAND_REPLY,
    FF_COMMAND_CHUNK, /* version 1 has none from here on */
    FF_COMMAND_RENEW,
    FF_COMMAND_CANCEL,
    FF_COMMAND_FORGET,
    FF_COMMAND_END,
} ff_wire_command_t;

typedef enum {
    FF_MODE_COMPUTE,  /* from the store, or else computed and stored */
    FF_MODE_LOOKUP,   /* from the store, or else a miss */
    FF_MODE_NO_CACHE, /* computed; the store is neither read nor written */
} ff_mode_t;

/* How a request, or a worker's attempt at a job, has ended. */
typedef enum {
    FF_ENDING_HIT,
    FF_ENDING_COMPUTED,
    FF_ENDING_MISS,
    FF_ENDING_WRONG_INPUT,
    FF_ENDING_NO_WORKER,
    FF_ENDING_FAILED,    /* it has an outcome that says why, which is not stored */
    FF_ENDING_DECLINED,  /* the worker may not do it, or not within its own limits */
    FF_ENDING_ABANDONED, /* it has used up its attempts */
} ff_ending_t;

typedef enum {
    FF_FRAME_DELIMITER,
    FF_FRAME_SIGNATURE,
    FF_FRAME_COMMAND,
    FF_FRAME_HEADER,
    FF_FRAME_PAYLOAD,
    FF_FRAME_COUNT,
} ff_frame_t;

/* Declare it as `g_auto(ff_frames_t) frames = {0}`. */
typedef struct {
    GBytes *parts[FF_FRAME_COUNT];
    size_t count; /* frames past FF_FRAME_COUNT are counted, but not kept */
} ff_frames_t;

/* Takes over the reference to `part`. */
void ff_frames_add(ff_frames_t *frames, GBytes *part);
void ff_frames_clear(ff_frames_t *frames);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_frames_t, ff_frames_clear)

/* It owns nothing. */
typedef struct {
    ff_wire_command_t command;
    Framefold__Header header;
    GBytes *payload;  /* NULL is sent as an empty frame */
    uint32_t version; /* of the protocol */
} ff_message_t;

/* A message with an empty header. */
ff_message_t ff_message(ff_wire_command_t command);

ff_frames_t ff_wire_encode(const ff_message_t *message);

/* Where messages go: to a socket, or to a test. `send` is false if the peer is unreachable. */
typedef struct {
    bool (*send)(void *context, GBytes *route, const ff_frames_t *frames);
    void *context;
    bool is_local; /* to another thread, which shares the payload's memory */
} ff_outlet_t;

/* A large payload goes in chunks, each of which shows that the sender is alive. */
bool ff_outlet_send(const ff_outlet_t *outlet, GBytes *route, const ff_message_t *message);

/* The chunks of one sender that wait for their message. Start with zeros. */
typedef struct {
    GByteArray *begun;
    GBytes *whole;
} ff_chunks_t;

/* Keeps the payload of a CHUNK, and puts what it has kept before that of any other message. That payload
 * lives until the next call. The error completes "the peer ...". */
bool ff_chunks_join(ff_chunks_t *chunks, ff_message_t *message, GError **error);
void ff_chunks_clear(ff_chunks_t *chunks);

/* Takes any frames. The message lives as long as they and the arena do. The error completes "the peer ...",
 * and the message then has the version in which to say so. */
bool ff_wire_decode(const ff_frames_t *frames, ff_arena_t *arena, ff_message_t *message, GError **error);

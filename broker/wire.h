/* Messages as frames, with no socket. docs/protocol.md is the specification. */
#pragma once

#include "proto/arena.h"
#include "proto/error.h"
#include "proto/wire.pb-c.h"

enum {
    FF_PROTOCOL_VERSION = 1,
    FF_MAX_HEADER_BYTES = 256 << 10,
    FF_MAX_CREDIT = 2048,     /* open requests of a client, or jobs in the hands of a worker */
    FF_HEARTBEAT_MS = 1000,   /* until the broker names another interval */
    FF_SILENT_BEATS = 5,      /* a peer that says nothing for more than these is gone */
    FF_UNCONNECTED_BEATS = 3, /* a broker that takes no connection for these is unreachable */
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
    FF_COMMAND_BODY,
    FF_COMMAND_ANSWER,
    FF_COMMAND_JOB,
    FF_COMMAND_RESULT,
    FF_COMMAND_CALL,
    FF_COMMAND_REPLY,
    FF_COMMAND_END,
} ff_wire_command_t;

typedef enum {
    FF_OUTCOME_HIT,
    FF_OUTCOME_COMPUTED,
    FF_OUTCOME_MISS,
    FF_OUTCOME_WRONG_BODY,
    FF_OUTCOME_NO_WORKER,
} ff_outcome_t;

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
    GBytes *payload; /* a body or a result; NULL is sent as an empty frame */
} ff_message_t;

/* A message with an empty header. */
ff_message_t ff_message(ff_wire_command_t command);

ff_frames_t ff_wire_encode(const ff_message_t *message);

/* Takes any frames. The message lives as long as they and the arena do. It has the recipe that its command
 * calls for, and its requests have whole keys and known modes. The error completes "the peer ...". */
bool ff_wire_decode(const ff_frames_t *frames, ff_arena_t *arena, ff_message_t *message, GError **error);

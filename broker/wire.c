#include "broker/wire.h"

#include "broker/request.h"
#include "proto/limits.h"

#include <string.h>

#define PROTOCOL_NAME "framefold/"

enum {
    SIGNATURE_SIZE = 24,
};

void ff_frames_add(ff_frames_t *frames, GBytes *part) {
    if (frames->count < FF_FRAME_COUNT)
        frames->parts[frames->count] = part;
    else
        g_bytes_unref(part);
    frames->count++;
}

void ff_frames_clear(ff_frames_t *frames) {
    for (size_t i = 0; i < FF_FRAME_COUNT; i++)
        g_bytes_unref(frames->parts[i]);
    *frames = (ff_frames_t){0};
}

ff_message_t ff_message(ff_wire_command_t command) {
    return (ff_message_t){.command = command, .header = FRAMEFOLD__HEADER__INIT};
}

ff_frames_t ff_wire_encode(const ff_message_t *message) {
    char signature[SIGNATURE_SIZE];
    size_t length = g_snprintf(signature, sizeof signature, PROTOCOL_NAME "%d", FF_PROTOCOL_VERSION);
    uint8_t command = message->command;
    ff_frames_t frames = {0};
    ff_frames_add(&frames, g_bytes_new(NULL, 0));
    ff_frames_add(&frames, g_bytes_new(signature, length));
    ff_frames_add(&frames, g_bytes_new(&command, 1));
    ff_frames_add(&frames, ff_message_pack(&message->header.base));
    ff_frames_add(&frames, message->payload ? g_bytes_ref(message->payload) : g_bytes_new(NULL, 0));
    return frames;
}

/* The first two frames are the same in every version. Zero if they are not ours. */
static uint64_t protocol_version(const ff_frames_t *frames) {
    if (frames->count <= FF_FRAME_SIGNATURE || g_bytes_get_size(frames->parts[FF_FRAME_DELIMITER]) != 0)
        return 0;
    size_t size = 0;
    const char *data = g_bytes_get_data(frames->parts[FF_FRAME_SIGNATURE], &size);
    char signature[SIGNATURE_SIZE] = "";
    if (size == 0 || size >= sizeof signature || memchr(data, '\0', size))
        return 0;
    memcpy(signature, data, size);
    guint64 version = 0;
    if (g_str_has_prefix(signature, PROTOCOL_NAME))
        g_ascii_string_to_unsigned(signature + strlen(PROTOCOL_NAME), 10, 1, UINT32_MAX, &version, NULL);
    return version;
}

static bool check_frames(const ff_frames_t *frames, GError **error) {
    uint64_t version = protocol_version(frames);
    if (version == 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "does not speak framefold's protocol");
    if (version != FF_PROTOCOL_VERSION)
        return FF_FAIL(error, FF_ERROR_INPUT, "speaks protocol version %u, and this framefold version %d",
                       (unsigned)version, FF_PROTOCOL_VERSION);
    if (frames->count != FF_FRAME_COUNT)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent %zu frames instead of %d", frames->count, FF_FRAME_COUNT);
    if (g_bytes_get_size(frames->parts[FF_FRAME_HEADER]) > FF_MAX_HEADER_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a header of more than %d bytes", FF_MAX_HEADER_BYTES);
    if (g_bytes_get_size(frames->parts[FF_FRAME_PAYLOAD]) > FF_MAX_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a payload of more than %d bytes", FF_MAX_BODY_BYTES);
    return true;
}

static bool check_header(ff_wire_command_t command, const Framefold__Header *header, GError **error) {
    if ((command == FF_COMMAND_BODY || command == FF_COMMAND_JOB) && !header->recipe)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a body without a recipe");
    if ((command == FF_COMMAND_WELCOME || command == FF_COMMAND_WORKER_HELLO) &&
        (header->credit == 0 || header->credit > FF_MAX_CREDIT))
        return FF_FAIL(error, FF_ERROR_INPUT, "gave a credit of %u, which is not from 1 to %d",
                       header->credit, FF_MAX_CREDIT);
    if (command == FF_COMMAND_WELCOME && header->heartbeat_ms == 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "named no heartbeat interval");
    for (size_t i = 0; i < header->n_requests; i++) {
        if (header->requests[i]->key.len != FF_DIGEST_SIZE || header->requests[i]->mode > FF_MODE_NO_CACHE)
            return FF_FAIL(error, FF_ERROR_INPUT, "sent a request with a malformed key or an unknown mode");
        if (header->requests[i]->bytes > FF_MAX_BODY_BYTES)
            return FF_FAIL(error, FF_ERROR_INPUT, "announced a body of more than %d bytes",
                           FF_MAX_BODY_BYTES);
    }
    return true;
}

bool ff_wire_decode(const ff_frames_t *frames, ff_arena_t *arena, ff_message_t *message, GError **error) {
    if (!check_frames(frames, error))
        return false;
    size_t size = 0;
    const uint8_t *command = g_bytes_get_data(frames->parts[FF_FRAME_COMMAND], &size);
    if (size != 1 || *command == 0 || *command >= FF_COMMAND_END)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent an unknown command");
    const Framefold__Header *header =
        ff_message_unpack(arena, &framefold__header__descriptor, frames->parts[FF_FRAME_HEADER]);
    if (!header)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a malformed header");
    *message = (ff_message_t){*command, *header, frames->parts[FF_FRAME_PAYLOAD]};
    return check_header(message->command, header, error);
}

#include "broker/wire.h"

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
    return (ff_message_t){
        .command = command, .header = FRAMEFOLD__HEADER__INIT, .version = FF_PROTOCOL_VERSION};
}

ff_frames_t ff_wire_encode(const ff_message_t *message) {
    char signature[SIGNATURE_SIZE];
    size_t length = g_snprintf(signature, sizeof signature, PROTOCOL_NAME "%u", message->version);
    uint8_t command = message->command;
    ff_frames_t frames = {0};
    ff_frames_add(&frames, g_bytes_new(NULL, 0));
    ff_frames_add(&frames, g_bytes_new(signature, length));
    ff_frames_add(&frames, g_bytes_new(&command, 1));
    ff_frames_add(&frames, ff_message_pack(&message->header.base));
    ff_frames_add(&frames, message->payload ? g_bytes_ref(message->payload) : g_bytes_new(NULL, 0));
    return frames;
}

static bool send_whole(const ff_outlet_t *outlet, GBytes *route, const ff_message_t *message) {
    g_auto(ff_frames_t) frames = ff_wire_encode(message);
    return outlet->send(outlet->context, route, &frames);
}

bool ff_outlet_send(const ff_outlet_t *outlet, GBytes *route, const ff_message_t *message) {
    size_t size = message->payload ? g_bytes_get_size(message->payload) : 0;
    if (size <= FF_CHUNK_BYTES || outlet->is_local || message->version == 1)
        return send_whole(outlet, route, message);
    for (size_t start = 0; start < size; start += FF_CHUNK_BYTES) {
        g_autoptr(GBytes) chunk =
            g_bytes_new_from_bytes(message->payload, start, MIN(FF_CHUNK_BYTES, size - start));
        ff_message_t part = size - start > FF_CHUNK_BYTES ? ff_message(FF_COMMAND_CHUNK) : *message;
        part.payload = chunk;
        if (!send_whole(outlet, route, &part))
            return false;
    }
    return true;
}

bool ff_chunks_join(ff_chunks_t *chunks, ff_message_t *message, GError **error) {
    g_clear_pointer(&chunks->whole, g_bytes_unref);
    if (!chunks->begun && message->command != FF_COMMAND_CHUNK)
        return true;
    if (!chunks->begun)
        chunks->begun = g_byte_array_new();
    ProtobufCBinaryData chunk = ff_data_of(message->payload);
    if (chunks->begun->len + chunk.len > FF_MAX_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a payload of more than %d bytes", FF_MAX_BODY_BYTES);
    g_byte_array_append(chunks->begun, chunk.data, chunk.len);
    if (message->command != FF_COMMAND_CHUNK)
        message->payload = chunks->whole = g_byte_array_free_to_bytes(g_steal_pointer(&chunks->begun));
    return true;
}

void ff_chunks_clear(ff_chunks_t *chunks) {
    g_clear_pointer(&chunks->begun, g_byte_array_unref);
    g_clear_pointer(&chunks->whole, g_bytes_unref);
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

static bool check_frames(const ff_frames_t *frames, uint64_t version, GError **error) {
    if (version == 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "does not speak framefold's protocol");
    if (version > FF_PROTOCOL_VERSION)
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
    if ((command == FF_COMMAND_WELCOME || command == FF_COMMAND_WORKER_HELLO) &&
        (header->credit == 0 || header->credit > FF_MAX_CREDIT))
        return FF_FAIL(error, FF_ERROR_INPUT, "gave a credit of %u, which is not from 1 to %d",
                       header->credit, FF_MAX_CREDIT);
    if (command == FF_COMMAND_WELCOME && header->heartbeat_ms == 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "named no heartbeat interval");
    if (header->n_abilities > FF_MAX_ABILITIES || header->n_inputs > FF_MAX_JOB_INPUTS)
        return FF_FAIL(error, FF_ERROR_INPUT, "named more than %d abilities or %d inputs", FF_MAX_ABILITIES,
                       FF_MAX_JOB_INPUTS);
    return true;
}

bool ff_wire_decode(const ff_frames_t *frames, ff_arena_t *arena, ff_message_t *message, GError **error) {
    uint64_t version = protocol_version(frames);
    message->version = version == 1 ? 1 : FF_PROTOCOL_VERSION;
    if (!check_frames(frames, version, error))
        return false;
    size_t size = 0;
    const uint8_t *command = g_bytes_get_data(frames->parts[FF_FRAME_COMMAND], &size);
    if (size != 1 || *command == 0 || *command >= (version == 1 ? FF_COMMAND_CHUNK : FF_COMMAND_END))
        return FF_FAIL(error, FF_ERROR_INPUT, "sent an unknown command");
    const Framefold__Header *header =
        ff_message_unpack(arena, &framefold__header__descriptor, frames->parts[FF_FRAME_HEADER]);
    if (!header)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a malformed header");
    *message = (ff_message_t){*command, *header, frames->parts[FF_FRAME_PAYLOAD], version};
    return check_header(message->command, header, error);
}

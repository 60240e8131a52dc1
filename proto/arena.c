#include "proto/arena.h"

#include "proto/array.h"

#include <string.h>

enum {
    MEMORY_PER_WIRE_BYTE =
        256, /* an empty submessage has two bytes on the wire, and takes its whole struct */
    SPARE_WIRE_BYTES = 16,
};

static void *adopt(ff_arena_t *arena, void *memory) {
    arrput(arena->allocations, memory);
    return memory;
}

void *ff_arena_alloc(ff_arena_t *arena, size_t count, size_t size) {
    return adopt(arena, g_malloc0_n(MAX(count, 1), size));
}

uint32_t *ff_arena_indices(ff_arena_t *arena, size_t count) {
    uint32_t *indices = adopt(arena, g_new(uint32_t, MAX(count, 1)));
    return memset(indices, 0xff, count * sizeof *indices);
}

void ff_arena_clear(ff_arena_t *arena) {
    FF_EACH (allocation, arena->allocations)
        g_free(*allocation);
    arrfree(arena->allocations);
}

typedef struct {
    ff_arena_t *arena;
    size_t allowance;
} unpacking_t;

static void *allocate_field(void *data, size_t size) {
    unpacking_t *unpacking = data;
    if (size > unpacking->allowance)
        return NULL;
    unpacking->allowance -= size;
    return adopt(unpacking->arena, g_malloc(MAX(size, 1)));
}

static void leave_to_arena(G_GNUC_UNUSED void *unpacking, G_GNUC_UNUSED void *field) {
}

ProtobufCBinaryData ff_data_of(GBytes *bytes) {
    return (ProtobufCBinaryData){g_bytes_get_size(bytes), (uint8_t *)g_bytes_get_data(bytes, NULL)};
}

ProtobufCBinaryData ff_data_of_text(const char *text) {
    return (ProtobufCBinaryData){text ? strlen(text) : 0, (uint8_t *)text};
}

void *ff_message_unpack_data(ff_arena_t *arena, const ProtobufCMessageDescriptor *type,
                             ProtobufCBinaryData data) {
    /* protobuf-c merges the pieces of a submessage by copying all that came before, so without a limit a
     * megabyte of them would take a hundred gigabytes. */
    unpacking_t unpacking = {arena, (data.len + SPARE_WIRE_BYTES) * MEMORY_PER_WIRE_BYTE};
    ProtobufCAllocator allocator = {allocate_field, leave_to_arena, &unpacking};
    return protobuf_c_message_unpack(type, &allocator, data.len, data.data);
}

void *ff_message_unpack(ff_arena_t *arena, const ProtobufCMessageDescriptor *type, GBytes *bytes) {
    return ff_message_unpack_data(arena, type, ff_data_of(bytes));
}

GBytes *ff_message_pack(const ProtobufCMessage *message) {
    uint8_t *data = g_malloc(protobuf_c_message_get_packed_size(message) + 1);
    return g_bytes_new_take(data, protobuf_c_message_pack(message, data));
}

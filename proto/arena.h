/* Memory that lives as long as one job, and is freed at once. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>

/* Declare it as `g_auto(ff_arena_t) arena = {0}`. */
typedef struct {
    void **allocations;
} ff_arena_t;

/* Zeroed, and never NULL. */
__attribute__((returns_nonnull)) void *ff_arena_alloc(ff_arena_t *arena, size_t count, size_t size);
#define FF_NEW(arena, type, count) ((type *)ff_arena_alloc(arena, count, sizeof(type)))

/* `count` indices, each FF_NONE. */
__attribute__((returns_nonnull)) uint32_t *ff_arena_indices(ff_arena_t *arena, size_t count);

void ff_arena_clear(ff_arena_t *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_arena_t, ff_arena_clear)

/* The message that `bytes` hold, living in the arena; NULL if they are malformed. */
void *ff_message_unpack(ff_arena_t *arena, const ProtobufCMessageDescriptor *type, GBytes *bytes);
void *ff_message_unpack_data(ff_arena_t *arena, const ProtobufCMessageDescriptor *type,
                             ProtobufCBinaryData data);

/* As the value of a `bytes` field, which borrows them. */
ProtobufCBinaryData ff_data_of(GBytes *bytes);
ProtobufCBinaryData ff_data_of_text(const char *text); /* empty for NULL */

GBytes *ff_message_pack(const ProtobufCMessage *message);

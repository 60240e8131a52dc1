#include "proto/entry.h"

#include "proto/label.pb-c.h"

#include <nettle/sha2.h>
#include <string.h>

enum {
    NAME_COUNT = 4,
};

/* Pointers to the names of an entry, in the order in which they are encoded. */
#define NAMES(entry)                                                                                         \
    ((const char **[NAME_COUNT]){&(entry).module, &(entry).corpus, &(entry).function, &(entry).gpu})

static void hash_name(struct sha256_ctx *context, const char *name) {
    sha256_update(context, strlen(name) + 1, (const uint8_t *)name);
}

ff_function_id_t ff_entry_function_id(const ff_entry_t *entry) {
    struct sha256_ctx context;
    sha256_init(&context);
    hash_name(&context, entry->module);
    struct sha256_ctx of_module = context;
    hash_name(&context, entry->function);
    hash_name(&context, entry->gpu);
    ff_function_id_t id;
    sha256_digest(&of_module, sizeof id.module, id.module);
    sha256_digest(&context, sizeof id.function, id.function);
    return id;
}

/* With their NULs. */
static size_t size_of_names(ff_entry_t entry) {
    size_t size = 0;
    for (size_t i = 0; i < NAME_COUNT; i++)
        size += strlen(*NAMES(entry)[i]) + 1;
    return size;
}

static void join_names(ff_entry_t entry, char *names) {
    for (size_t i = 0; i < NAME_COUNT; i++)
        names = g_stpcpy(names, *NAMES(entry)[i]) + 1;
}

static bool split_names(const char *names, size_t size, ff_entry_t *entry) {
    size_t at = 0;
    for (size_t i = 0; i < NAME_COUNT; i++) {
        if (at >= size)
            return false;
        *NAMES(*entry)[i] = names + at;
        at += strnlen(names + at, size - at) + 1;
    }
    return at == size;
}

ff_entry_t *ff_entry_copy(const ff_entry_t *entry) {
    size_t size = size_of_names(*entry);
    ff_entry_t *copy = g_malloc(sizeof *copy + size);
    char *names = (char *)(copy + 1);
    *copy = *entry;
    join_names(*entry, names);
    split_names(names, size, copy);
    return copy;
}

int ff_frame_compare(const ff_figures_t *a, const ff_figures_t *b) {
    return a->frame_after != b->frame_after ? FF_COMPARE(a->frame_after, b->frame_after)
                                            : FF_COMPARE(a->frame_before, b->frame_before);
}

static bool is_modest(int64_t saving) {
    return saving >= -FF_MAX_FIGURE && saving <= FF_MAX_FIGURE;
}

static bool has_modest_figures(const ff_entry_t *entry) {
    const ff_figures_t *figures = &entry->figures;
    const uint64_t sizes[] = {figures->frame_before, figures->frame_after, figures->frame_bound,
                              figures->lanes_before, figures->lanes_after, figures->copies_before,
                              figures->copies_after, entry->scratch};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (sizes[i] > FF_MAX_FIGURE)
            return false;
    for (const ff_saving_t *saved = figures->saved; saved < figures->saved + FF_PASS_COUNT; saved++)
        if (!is_modest(saved->frame) || !is_modest(saved->lanes) || !is_modest(saved->copies))
            return false;
    return true;
}

static const char *find_fault(const ff_entry_t *entry) {
    if (size_of_names(*entry) - NAME_COUNT > FF_MAX_ENTRY_NAME_BYTES)
        return "names of more than 1 MiB";
    if (entry->stage >= FF_STAGE_COUNT)
        return "an unknown stage";
    if (entry->wave_size != 0 && entry->wave_size != 32 && entry->wave_size != 64)
        return "a wave size other than 32 or 64";
    return has_modest_figures(entry) ? NULL : "a figure above 2^48";
}

bool ff_entry_check(const ff_entry_t *entry, GError **error) {
    const char *fault = find_fault(entry);
    return !fault || FF_FAIL(error, FF_ERROR_INPUT, "no label can hold %.80s of %.80s: it has %s",
                             entry->function, entry->module, fault);
}

bool ff_label_check_name(const char *name, GError **error) {
    size_t size = strlen(name);
    return (size > 0 && size <= FF_MAX_LABEL_BYTES) ||
           FF_FAIL(error, FF_ERROR_USAGE, "a label's name has 1 to %d bytes, not %zu", FF_MAX_LABEL_BYTES,
                   size);
}

GBytes *ff_entry_encode(const ff_entry_t *entry) {
    size_t size = size_of_names(*entry);
    g_autofree char *names = g_malloc(size);
    join_names(*entry, names);
    int64_t savings[FF_SAVING_COUNT];
    Framefold__Figures figures = ff_figures_to_message(&entry->figures, savings);

    Framefold__Entry message = FRAMEFOLD__ENTRY__INIT;
    message.names = (ProtobufCBinaryData){size, (uint8_t *)names};
    message.stage = entry->stage;
    message.key = (ProtobufCBinaryData){sizeof entry->key, (uint8_t *)entry->key.bytes};
    message.wave_size = entry->wave_size;
    message.failed = entry->failed;
    message.has_scratch = entry->has_scratch;
    message.scratch = entry->has_scratch ? entry->scratch : 0;
    message.figures = entry->failed ? NULL : &figures;
    return ff_message_pack(&message.base);
}

/* Room on the stack for the parts of one message. A label has a million, and malloc() would take as long as
 * the rest of decoding them. */
typedef struct {
    uint64_t words[64];
    size_t used;
    ff_arena_t *overflow;
    size_t allowance;
} pad_t;

static void *allocate_on_pad(void *data, size_t size) {
    pad_t *pad = data;
    if (size > pad->allowance)
        return NULL;
    pad->allowance -= size;
    size_t words = size / sizeof *pad->words + 1;
    if (words > G_N_ELEMENTS(pad->words) - pad->used)
        return ff_arena_alloc(pad->overflow, 1, size);
    pad->used += words;
    return &pad->words[pad->used - words];
}

static void leave_on_pad(G_GNUC_UNUSED void *pad, G_GNUC_UNUSED void *part) {
}

static bool read_names(ff_arena_t *arena, ProtobufCBinaryData names, ff_entry_t *entry) {
    return names.len > 0 &&
           split_names(memcpy(FF_NEW(arena, char, names.len), names.data, names.len), names.len, entry);
}

bool ff_entry_decode(ff_arena_t *arena, ProtobufCBinaryData bytes, ff_entry_t *entry, GError **error) {
    pad_t pad = {.overflow = arena, .allowance = ff_unpack_allowance(bytes)};
    ProtobufCAllocator allocator = {allocate_on_pad, leave_on_pad, &pad};
    const Framefold__Entry *message = framefold__entry__unpack(&allocator, bytes.len, bytes.data);
    *entry = (ff_entry_t){0};
    if (!message || message->key.len != sizeof entry->key || !read_names(arena, message->names, entry))
        return FF_FAIL(error, FF_ERROR_INPUT, "the bytes are no encoded entry");
    entry->stage = message->stage;
    memcpy(&entry->key, message->key.data, sizeof entry->key);
    entry->wave_size = message->wave_size;
    entry->failed = message->failed;
    entry->has_scratch = message->has_scratch;
    entry->scratch = entry->has_scratch ? message->scratch : 0;
    if (message->figures && !entry->failed)
        entry->figures = ff_figures_from_message(message->figures);
    return ff_entry_check(entry, error);
}

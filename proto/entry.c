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

static size_t size_of_tuning(const ff_entry_t *entry) {
    return entry->tuning ? strlen(entry->tuning) + 1 : 0;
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
    ff_entry_t *copy = g_malloc(sizeof *copy + size + size_of_tuning(entry));
    char *names = (char *)(copy + 1);
    *copy = *entry;
    join_names(*entry, names);
    split_names(names, size, copy);
    if (entry->tuning)
        copy->tuning = memcpy(names + size, entry->tuning, size_of_tuning(entry));
    return copy;
}

int ff_frame_compare(const ff_figures_t *a, const ff_figures_t *b) {
    return a->frame_after != b->frame_after ? FF_COMPARE(a->frame_after, b->frame_after)
                                            : FF_COMPARE(a->frame_before, b->frame_before);
}

#define IS_IN_RANGE(saving) ((saving) >= -FF_MAX_FIGURE && (saving) <= FF_MAX_FIGURE)

static bool has_figures_in_range(const ff_entry_t *entry) {
    const ff_figures_t *figures = &entry->figures;
    FF_EACH_MEASURE (measure, 0) {
        const ff_measure_info_t *info = &ff_measures[measure];
        if (ff_entry_get(entry, measure) > (info->unit == FF_UNIT_FLAG ? 1 : FF_MAX_FIGURE) ||
            (info->source == FF_SOURCE_FIGURE && ff_figure(figures, measure) > FF_MAX_FIGURE))
            return false;
    }
    for (const ff_saving_t *saved = figures->saved; saved < figures->saved + FF_PASS_COUNT; saved++)
        if (!IS_IN_RANGE(saved->frame) || !IS_IN_RANGE(saved->lanes) || !IS_IN_RANGE(saved->copies))
            return false;
    return true;
}

static const char *find_fault(const ff_entry_t *entry) {
    if (size_of_names(*entry) - NAME_COUNT + size_of_tuning(entry) > FF_MAX_ENTRY_NAME_BYTES)
        return "names of more than 1 MiB";
    bool has_plain = ff_entry_get(entry, FF_MEASURE_SCRATCH_PLAIN) != FF_UNKNOWN;
    bool has_scratch = ff_entry_get(entry, FF_MEASURE_SCRATCH) != FF_UNKNOWN;
    if (entry->tuning ? !*entry->tuning || !has_plain || !has_scratch : has_plain)
        return "only some of scratch, scratch_plain and tuning";
    if (entry->stage >= FF_LABEL_STAGE_COUNT)
        return "an unknown stage";
    if (entry->wave_size != 0 && entry->wave_size != 32 && entry->wave_size != 64)
        return "a wave size other than 32 or 64";
    return has_figures_in_range(entry) ? NULL : "a figure above 2^48, or a flag above 1";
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
    message.tuning = (ProtobufCBinaryData){size_of_tuning(entry), (uint8_t *)entry->tuning};
    message.stage = entry->stage;
    message.key = (ProtobufCBinaryData){sizeof entry->key, (uint8_t *)entry->key.bytes};
    message.wave_size = entry->wave_size;
    message.failed = entry->failed;
    message.figures = entry->failed || entry->stage == FF_STAGE_FINAL ? NULL : &figures;
    message.has_scratch = ff_entry_get(entry, FF_MEASURE_SCRATCH) != FF_UNKNOWN;
    message.scratch = (uint64_t)MAX(ff_entry_get(entry, FF_MEASURE_SCRATCH), 0);
    message.measures = (uint64_t[2 * FF_MEASURE_COUNT]){0};
    FF_EACH_MEASURE (measure, 0) {
        if (measure == FF_MEASURE_SCRATCH || ff_entry_get(entry, measure) == FF_UNKNOWN)
            continue;
        message.measures[message.n_measures++] = measure;
        message.measures[message.n_measures++] = (uint64_t)ff_entry_get(entry, measure);
    }
    return ff_message_pack(&message.base);
}

bool ff_entry_decode(ff_arena_t *arena, ProtobufCBinaryData bytes, ff_entry_t *entry, GError **error) {
    const Framefold__Entry *message = ff_message_unpack_data(arena, &framefold__entry__descriptor, bytes);
    *entry = (ff_entry_t){0};
    if (!message || message->n_measures % 2 || message->key.len != sizeof entry->key ||
        (message->tuning.len && message->tuning.data[message->tuning.len - 1]) ||
        !split_names((const char *)message->names.data, message->names.len, entry))
        return FF_FAIL(error, FF_ERROR_INPUT, "the bytes are no encoded entry");
    entry->tuning = message->tuning.len ? (const char *)message->tuning.data : NULL;
    entry->stage = message->stage;
    memcpy(&entry->key, message->key.data, sizeof entry->key);
    entry->wave_size = message->wave_size;
    entry->failed = message->failed;
    if (message->has_scratch)
        ff_entry_set(entry, FF_MEASURE_SCRATCH, message->scratch);
    for (size_t i = 0; i < message->n_measures; i += 2)
        if (message->measures[i] < FF_MEASURE_COUNT)
            ff_entry_set(entry, message->measures[i], message->measures[i + 1]);
    if (message->figures && !entry->failed && entry->stage != FF_STAGE_FINAL)
        entry->figures = ff_figures_from_message(message->figures);
    return ff_entry_check(entry, error);
}

#include "store/label_tables.h"
#include "store/labels.h"
#include "store/record.h"

#include <string.h>

enum {
    PAGE_BYTES = 1 << 20, /* a page ends with the function that passes it */
};

static ProtobufCBinaryData data_of(MDB_val value) {
    return (ProtobufCBinaryData){value.mv_size, value.mv_data};
}

static int list_label(ff_arena_t *arena, const ff_txn_t *txn, MDB_val key, Framefold__Label ***messages) {
    if (key.mv_size > FF_MAX_LABEL_BYTES)
        return MDB_CORRUPTED;
    char *name = memcpy(FF_NEW(arena, char, key.mv_size + 1), key.mv_data, key.mv_size);
    ff_label_t label;
    int status = ff_label_load(&label, txn, name);
    Framefold__Label *message = FF_NEW(arena, Framefold__Label, 1);
    *message = ff_label_to_message(&label);
    message->damaged = status != 0;
    arrput(*messages, message);
    return 0;
}

static int list_labels(const ff_txn_t *txn, GBytes **encoded) {
    g_auto(ff_arena_t) arena = {0};
    g_auto(ff_walk_t) walk = {0};
    Framefold__LabelReply reply = FRAMEFOLD__LABEL_REPLY__INIT;
    FF_WALK_ALL (&walk, txn, FF_TABLE_LABELS)
        walk.status = list_label(&arena, txn, walk.key, &reply.labels);
    reply.n_labels = arrlenu(reply.labels);
    if (ff_walk_status(&walk) == 0)
        *encoded = ff_message_pack(&reply.base);
    arrfree(reply.labels);
    return ff_walk_status(&walk);
}

GBytes *ff_store_label_list(ff_store_t *store, GError **error) {
    g_auto(ff_txn_t) txn = {0};
    GBytes *encoded = NULL;
    int status = ff_txn_read(&txn, store);
    if (status == 0)
        status = list_labels(&txn, &encoded);
    ff_database_check(store->directory, "read", status, error);
    return encoded;
}

/* What is left of the key at which the walk stands, for the next call to begin there. */
static ProtobufCBinaryData next_key(const ff_walk_t *walk, const ff_label_t *label, size_t prefix) {
    if (!ff_walk_is_within(walk, &label->tag, FF_LABEL_PREFIX) || walk->key.mv_size < prefix)
        return (ProtobufCBinaryData){0};
    return (ProtobufCBinaryData){prefix - FF_LABEL_PREFIX, (uint8_t *)walk->key.mv_data + FF_LABEL_PREFIX};
}

/* `entries` and `ids` are stb_ds arrays. */
static int gather_page(ff_walk_t *walk, const ff_label_t *label, ProtobufCBinaryData **entries,
                       ff_function_id_t **ids) {
    const ff_entry_key_t *last = NULL;
    for (size_t bytes = 0; ff_walk_is_within(walk, &label->tag, FF_LABEL_PREFIX); ff_walk_step(walk)) {
        MDB_val payload;
        if (walk->key.mv_size != sizeof *last || !ff_record_open(walk->key, walk->record, &payload))
            return FF_STATUS_DAMAGED_LABEL;
        if (bytes >= PAGE_BYTES && !ff_walk_is_within(walk, last, FF_FUNCTION_PREFIX))
            break;
        last = walk->key.mv_data;
        /* To leave it out would let a gate pass kernels that it never saw. */
        if (last->slot.stage == FF_STAGE_FINAL && label->refuses_final)
            return FF_STATUS_NEWER_LABEL;
        arrput(*entries, data_of(payload));
        arrput(*ids, last->slot.id);
        bytes += payload.mv_size;
    }
    return ff_walk_status(walk);
}

static int read_page(const ff_label_t *label, MDB_val start, GBytes **encoded) {
    g_auto(ff_walk_t) walk = {0};
    ff_walk_start(&walk, label->txn, FF_TABLE_LABEL_ENTRIES, start);
    Framefold__LabelReply reply = FRAMEFOLD__LABEL_REPLY__INIT;
    ff_function_id_t *ids = NULL;
    int status = gather_page(&walk, label, &reply.entries, &ids);
    if (status == 0) {
        Framefold__Label summary = ff_label_to_message(label);
        Framefold__Label *summaries[] = {&summary};
        reply.labels = summaries;
        reply.n_labels = 1;
        reply.n_entries = arrlenu(reply.entries);
        reply.ids = (ProtobufCBinaryData){arrlenu(ids) * sizeof *ids, (uint8_t *)ids};
        reply.next = next_key(&walk, label, FF_FUNCTION_PREFIX);
        *encoded = ff_message_pack(&reply.base);
    }
    for (size_t i = 0; i < arrlenu(reply.entries); i++)
        ff_txn_note_read(label->txn, reply.entries[i].data, i + 1 == arrlenu(reply.entries));
    arrfree(reply.entries);
    arrfree(ids);
    return status;
}

/* The body at which the walk stands, with its entry; NULL if either is damaged. */
static Framefold__KeptBody *open_body(ff_arena_t *arena, const ff_txn_t *txn, const ff_walk_t *bodies) {
    MDB_val payload;
    if (!ff_record_open(bodies->key, bodies->record, &payload))
        return NULL;
    Framefold__KeptBody *kept =
        ff_message_unpack_data(arena, &framefold__kept_body__descriptor, data_of(payload));
    g_auto(ff_walk_t) entries = {0};
    ff_walk_start(&entries, txn, FF_TABLE_LABEL_ENTRIES, bodies->key);
    if (!kept || !ff_walk_is_within(&entries, bodies->key.mv_data, bodies->key.mv_size) ||
        !ff_record_open(entries.key, entries.record, &payload))
        return NULL;
    kept->entry = data_of(payload);
    return kept;
}

static int read_body(const ff_label_t *label, MDB_val start, GBytes **encoded) {
    g_auto(ff_arena_t) arena = {0};
    g_auto(ff_walk_t) walk = {0};
    Framefold__LabelReply reply = FRAMEFOLD__LABEL_REPLY__INIT;
    ff_walk_start(&walk, label->txn, FF_TABLE_LABEL_BODIES, start);
    if (ff_walk_is_within(&walk, &label->tag, FF_LABEL_PREFIX)) {
        reply.kept = open_body(&arena, label->txn, &walk);
        if (!reply.kept)
            return FF_STATUS_DAMAGED_LABEL;
        ff_walk_step(&walk);
        reply.next = next_key(&walk, label, FF_SLOT_PREFIX);
    }
    if (ff_walk_status(&walk) == 0)
        *encoded = ff_message_pack(&reply.base);
    return ff_walk_status(&walk);
}

/* Returns a status, and sets *encoded if that is 0. */
typedef int reader_t(const ff_label_t *label, MDB_val start, GBytes **encoded);

static GBytes *read_from(ff_store_t *store, const char *name, ProtobufCBinaryData from, bool knows_final,
                         reader_t *reader, GError **error) {
    g_auto(ff_txn_t) txn = {0};
    ff_label_t label;
    GBytes *encoded = NULL;
    int status = ff_txn_read(&txn, store);
    if (status == 0)
        status = ff_label_load(&label, &txn, name);
    if (status == 0) {
        label.refuses_final = !knows_final;
        ff_entry_key_t start = {.label = label.tag};
        if (from.len > 0)
            memcpy(&start.slot, from.data, MIN(from.len, sizeof start.slot));
        status = reader(&label, (MDB_val){FF_SLOT_PREFIX, &start}, &encoded);
    }
    ff_label_check(store, name, "read", status, error);
    return encoded;
}

GBytes *ff_store_label_page(ff_store_t *store, const char *name, const Framefold__LabelCall *call,
                            GError **error) {
    return read_from(store, name, call->from, call->knows_final, read_page, error);
}

GBytes *ff_store_label_body(ff_store_t *store, const char *name, ProtobufCBinaryData from, GError **error) {
    return read_from(store, name, from, true, read_body, error);
}

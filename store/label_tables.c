#include "store/label_tables.h"

#include "store/record.h"

#include <string.h>

ff_tag_t ff_tag(const char *name) {
    ff_digest_t digest = ff_digest(name, strlen(name));
    ff_tag_t tag;
    memcpy(&tag, &digest, sizeof tag);
    return tag;
}

ff_slot_t ff_slot_of(const ff_entry_t *entry) {
    ff_slot_t slot = {.id = ff_entry_function_id(entry), .stage = entry->stage};
    memcpy(slot.key, &entry->key, sizeof slot.key);
    return slot;
}

static bool decode_label(ff_label_t *label, MDB_val payload) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Label *message = ff_message_unpack_data(
        &arena, &framefold__label__descriptor, (ProtobufCBinaryData){payload.mv_size, payload.mv_data});
    if (!message || message->n_ranks > G_N_ELEMENTS(label->ranks))
        return false;
    for (size_t i = 0; i < message->n_ranks; i++) {
        const Framefold__Rank *rank = message->ranks[i];
        if (rank->slot.len != sizeof(ff_slot_t))
            return false;
        label->ranks[i] = (ff_rank_t){*(ff_slot_t *)rank->slot.data, rank->frame_before, rank->frame_after};
    }
    label->rank_count = message->n_ranks;
    label->entries = message->entries;
    label->written = message->written;
    return true;
}

int ff_label_load(ff_label_t *label, const ff_txn_t *txn, const char *name) {
    *label = (ff_label_t){.txn = txn, .name = name, .tag = ff_tag(name)};
    MDB_val record;
    MDB_val payload;
    int status = mdb_get(txn->mdb, txn->tables[FF_TABLE_LABELS], &FF_NAME(name), &record);
    if (status != 0)
        return status == MDB_NOTFOUND ? FF_STATUS_NO_LABEL : status;
    bool is_whole = ff_record_open(FF_NAME(name), record, &payload) && decode_label(label, payload);
    return is_whole ? 0 : FF_STATUS_DAMAGED_LABEL;
}

Framefold__Label ff_label_to_message(const ff_label_t *label) {
    Framefold__Label message = FRAMEFOLD__LABEL__INIT;
    message.name = (ProtobufCBinaryData){strlen(label->name), (uint8_t *)label->name};
    message.entries = label->entries;
    message.written = label->written;
    return message;
}

int ff_label_delete(const ff_label_t *label, ff_store_table_t table, MDB_val key) {
    g_auto(ff_walk_t) walk = {0};
    ff_walk_start(&walk, label->txn, table, key);
    if (ff_walk_is_within(&walk, key.mv_data, key.mv_size) && walk.key.mv_size == key.mv_size)
        ff_walk_delete(&walk);
    return ff_walk_status(&walk);
}

int ff_label_put(const ff_label_t *label, ff_store_table_t table, MDB_val key,
                 const ProtobufCMessage *message) {
    g_autoptr(GBytes) payload = ff_message_pack(message);
    int status = ff_label_delete(label, table, key);
    return status == 0 ? ff_record_put(label->txn, table, key, payload) : status;
}

int ff_label_save(const ff_label_t *label) {
    Framefold__Rank ranks[G_N_ELEMENTS(label->ranks)];
    Framefold__Rank *pointers[G_N_ELEMENTS(label->ranks)];
    for (size_t i = 0; i < label->rank_count; i++) {
        framefold__rank__init(&ranks[i]);
        ranks[i].slot = (ProtobufCBinaryData){sizeof(ff_slot_t), (uint8_t *)&label->ranks[i].slot};
        ranks[i].frame_before = label->ranks[i].frame_before;
        ranks[i].frame_after = label->ranks[i].frame_after;
        pointers[i] = &ranks[i];
    }
    Framefold__Label message = ff_label_to_message(label);
    message.ranks = pointers;
    message.n_ranks = label->rank_count;
    return ff_label_put(label, FF_TABLE_LABELS, FF_NAME(label->name), &message.base);
}

bool ff_label_check(const ff_store_t *store, const char *name, const char *action, int status,
                    GError **error) {
    switch (status) {
    case FF_STATUS_NO_LABEL:
        return FF_FAIL(error, FF_ERROR_INPUT, "there is no label '%s' in %s", name, store->directory);
    case FF_STATUS_DAMAGED_LABEL:
        return FF_FAIL(error, FF_ERROR_STORE,
                       "the label '%s' in %s is damaged; remove it and record it again", name,
                       store->directory);
    case FF_STATUS_TOO_MANY_CORPORA:
        return FF_FAIL(error, FF_ERROR_INPUT, "too many corpora in the label '%s' differ in one function",
                       name);
    case FF_STATUS_NEWER_LABEL:
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "the label '%s' has the stage final; upgrade framefold to read it", name);
    default:
        return ff_database_check(store->directory, action, status, error);
    }
}

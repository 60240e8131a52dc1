#include "store/label_ranks.h"
#include "store/labels.h"
#include "store/record.h"

#include <string.h>

enum {
    /* Of the entries that differ only in corpus and key. It bounds a page, which holds whole functions. */
    MAX_SAME_NAME_BYTES = 4 << 20,
};

static bool has_payload(const ff_walk_t *walk, GBytes *payload) {
    MDB_val stored;
    return ff_record_open(walk->key, walk->record, &stored) && stored.mv_size == g_bytes_get_size(payload) &&
           memcmp(stored.mv_data, g_bytes_get_data(payload, NULL), stored.mv_size) == 0;
}

/* Deletes the entries that a new one replaces. If it is there already it stays, and no page is written. */
static int delete_replaced(ff_label_t *label, const ff_entry_key_t *key, GBytes *payload, bool *is_there) {
    size_t bytes = g_bytes_get_size(payload);
    g_auto(ff_walk_t) walk = {0};
    ff_walk_start(&walk, label->txn, FF_TABLE_LABEL_ENTRIES, (MDB_val){FF_STAGE_PREFIX, (void *)key});
    for (; ff_walk_is_within(&walk, key, FF_STAGE_PREFIX); ff_walk_step(&walk)) {
        if (walk.key.mv_size != sizeof *key)
            return FF_STATUS_DAMAGED_LABEL;
        ff_entry_key_t old = *(ff_entry_key_t *)walk.key.mv_data;
        bool same_key = memcmp(old.slot.key, key->slot.key, sizeof old.slot.key) == 0;
        bool same_corpus = memcmp(&old.corpus, &key->corpus, sizeof old.corpus) == 0;
        if (!same_key && !same_corpus) {
            bytes += walk.record.mv_size;
        } else if (same_key && same_corpus && has_payload(&walk, payload)) {
            *is_there = true;
        } else {
            label->entries--;
            ff_walk_delete(&walk);
            if (walk.status == 0 && !same_key)
                walk.status = ff_ranks_leave(label, &old.slot);
        }
    }
    return bytes > MAX_SAME_NAME_BYTES ? FF_STATUS_TOO_MANY_CORPORA : ff_walk_status(&walk);
}

static int put_entry(ff_label_t *label, const ff_label_offer_t *offer, const ff_slot_t *slot) {
    ff_entry_key_t key = {label->tag, *slot, ff_tag(offer->entry.corpus)};
    g_autoptr(GBytes) payload = g_bytes_new_static(offer->encoded.data, offer->encoded.len);
    bool is_there = false;
    int status = delete_replaced(label, &key, payload, &is_there);
    if (status == 0 && !is_there) {
        label->entries++;
        status = ff_record_put(label->txn, FF_TABLE_LABEL_ENTRIES, (MDB_val){sizeof key, &key}, payload);
    }
    return status == 0 ? ff_ranks_enter(label, slot, &offer->entry.figures, offer->has_body) : status;
}

static int put_entries(ff_label_t *label, ff_label_offer_t *offers, size_t count) {
    g_autofree ff_slot_t *slots = g_new(ff_slot_t, count);
    for (size_t i = 0; i < count; i++) {
        slots[i] = ff_slot_of(&offers[i].entry);
        int status = put_entry(label, &offers[i], &slots[i]);
        if (status != 0)
            return status;
    }
    for (size_t i = 0; i < count; i++)
        offers[i].body_is_wanted =
            offers[i].has_body && ff_ranks_want_body(label, &slots[i], offers[i].variable_fingerprint);
    label->written = g_get_real_time();
    return ff_label_save(label);
}

bool ff_store_label_write(ff_store_t *store, const char *name, ff_label_offer_t *offers, size_t count,
                          GError **error) {
    g_auto(ff_txn_t) txn = {0};
    ff_label_t label;
    int status = ff_txn_write(&txn, store);
    if (status == 0) {
        status = ff_label_load(&label, &txn, name);
        if (status == 0 || status == FF_STATUS_NO_LABEL)
            status = put_entries(&label, offers, count);
    }
    if (status == 0)
        status = ff_txn_commit(&txn);
    return ff_label_check(store, name, "write to", status, error);
}

bool ff_store_label_keep(ff_store_t *store, const char *name, const ff_entry_t *entry, ff_recipe_t recipe,
                         ProtobufCBinaryData body, ProtobufCBinaryData variables, GError **error) {
    g_auto(ff_txn_t) txn = {0};
    ff_label_t label;
    ff_slot_t slot = ff_slot_of(entry);
    int status = ff_txn_write(&txn, store);
    if (status == 0)
        status = ff_label_load(&label, &txn, name);
    if (status == 0 && ff_ranks_want_body(&label, &slot, ff_variables_fingerprint(variables))) {
        status = ff_ranks_put_body(&label, &slot, recipe, body, variables);
        if (status == 0)
            status = ff_txn_commit(&txn);
    }
    return ff_label_check(store, name, "write to", status, error);
}

/* A record that is damaged goes whatever its key says, since that may be what is damaged. */
static int delete_records(const ff_label_t *label, ff_store_table_t table) {
    g_auto(ff_walk_t) walk = {0};
    ff_walk_start(&walk, label->txn, table, (MDB_val){FF_LABEL_PREFIX, (void *)&label->tag});
    for (MDB_val payload; walk.status == 0; ff_walk_step(&walk)) {
        if (!ff_walk_is_within(&walk, &label->tag, FF_LABEL_PREFIX) &&
            ff_record_open(walk.key, walk.record, &payload))
            break;
        ff_walk_delete(&walk);
    }
    return ff_walk_status(&walk);
}

static int delete_label(const ff_txn_t *txn, const char *name) {
    ff_label_t label;
    int status = ff_label_load(&label, txn, name);
    if (status == 0 || status == FF_STATUS_DAMAGED_LABEL)
        status = delete_records(&label, FF_TABLE_LABEL_ENTRIES);
    if (status == 0)
        status = delete_records(&label, FF_TABLE_LABEL_BODIES);
    return status == 0 ? ff_label_delete(&label, FF_TABLE_LABELS, FF_NAME(name)) : status;
}

bool ff_store_label_remove(ff_store_t *store, const char *name, GError **error) {
    g_auto(ff_txn_t) txn = {0};
    int status = ff_txn_write(&txn, store);
    if (status == 0)
        status = delete_label(&txn, name);
    if (status == 0)
        status = ff_txn_commit(&txn);
    return ff_label_check(store, name, "write to", status, error);
}

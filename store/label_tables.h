/* A label as one transaction sees it, and the keys of its records. Private to store/.
 *
 * A function that returns an int returns a status, as in files.h, or one of those below. */
#pragma once

#include "proto/entry.h"
#include "proto/label.pb-c.h"
#include "store/database.h"

enum {
    FF_STATUS_NO_LABEL = -101,
    FF_STATUS_DAMAGED_LABEL = -102,
    FF_STATUS_TOO_MANY_CORPORA = -103,
    FF_STATUS_NEWER_LABEL = -104,
};

/* The start of the SHA-256 digest of a name. */
typedef struct {
    uint8_t bytes[8];
} ff_tag_t;

ff_tag_t ff_tag(const char *name);

/* Which entry of a label. */
typedef struct {
    ff_function_id_t id;
    uint8_t stage;
    uint8_t key[8];
} ff_slot_t;

ff_slot_t ff_slot_of(const ff_entry_t *entry);

/* The key of an entry. The part before `corpus` is that of its kept body. */
typedef struct {
    ff_tag_t label;
    ff_slot_t slot;
    ff_tag_t corpus;
} ff_entry_key_t;

/* The lengths of the parts of that key that the entries of a label, a function, and so on have in common. */
enum {
    FF_LABEL_PREFIX = offsetof(ff_entry_key_t, slot),
    FF_FUNCTION_PREFIX = offsetof(ff_entry_key_t, slot.stage),
    FF_STAGE_PREFIX = offsetof(ff_entry_key_t, slot.key),
    FF_SLOT_PREFIX = offsetof(ff_entry_key_t, corpus),
};

/* A place among the largest frames of a stage. Its body may be yet to come. */
typedef struct {
    ff_slot_t slot;
    uint64_t frame_before;
    uint64_t frame_after;
} ff_rank_t;

typedef struct {
    const ff_txn_t *txn;
    const char *name;
    ff_tag_t tag;
    uint64_t entries;
    ff_time_t written;
    ff_rank_t ranks[FF_STAGE_COUNT * FF_KEPT_PER_STAGE];
    size_t rank_count;
    bool refuses_final; /* its reader is of the first release */
} ff_label_t;

/* With FF_STATUS_NO_LABEL or FF_STATUS_DAMAGED_LABEL, `label` is an empty one of that name. */
int ff_label_load(ff_label_t *label, const ff_txn_t *txn, const char *name);
int ff_label_save(const ff_label_t *label);

/* Without its ranks. */
Framefold__Label ff_label_to_message(const ff_label_t *label);

/* As ff_database_check(). */
bool ff_label_check(const ff_store_t *store, const char *name, const char *action, int status,
                    GError **error);

/* These free the record that has the key, if there is one, only if that harms no other. */
int ff_label_put(const ff_label_t *label, ff_store_table_t table, MDB_val key,
                 const ProtobufCMessage *message);
int ff_label_delete(const ff_label_t *label, ff_store_table_t table, MDB_val key);

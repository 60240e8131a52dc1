/* Labels: the entries that runs have recorded, and the bodies of the largest frames. Neither eviction nor
 * ff_store_clear() touches them. format.h describes the format.
 *
 * Each function is one transaction, so one that writes waits for the disk and for other writers. They fail
 * with FF_ERROR_STORE, or with FF_ERROR_INPUT if a label that they need is missing or they are past a limit.
 */
#pragma once

#include "proto/entry.h"
#include "proto/label.pb-c.h"
#include "store/store.h"

typedef struct {
    ProtobufCBinaryData encoded; /* stored as it is, so that a newer client's measures are kept */
    ff_entry_t entry;            /* what ff_entry_decode() made of it */
    bool has_body;
    uint64_t variable_fingerprint; /* of the names that would come with it; see proto/key.h */
    bool body_is_wanted; /* set by the store: it has a place for the body, and lacks it or these names */
} ff_label_offer_t;

/* Writes all of the entries or none, and creates the label if it is missing. */
bool ff_store_label_write(ff_store_t *store, const char *name, ff_label_offer_t *offers, size_t count,
                          GError **error);

/* Does nothing if the entry has lost its place among the largest frames, or never had one. */
bool ff_store_label_keep(ff_store_t *store, const char *name, const ff_entry_t *entry, ff_recipe_t recipe,
                         ProtobufCBinaryData body, ProtobufCBinaryData variables, GError **error);

/* Works on a damaged label too. */
bool ff_store_label_remove(ff_store_t *store, const char *name, GError **error);

/* These give an encoded LabelReply of label.proto. `from` is empty, or the `next` of the reply before. */
GBytes *ff_store_label_list(ff_store_t *store, GError **error);
GBytes *ff_store_label_page(ff_store_t *store, const char *name, const Framefold__LabelCall *call,
                            GError **error);
GBytes *ff_store_label_body(ff_store_t *store, const char *name, ProtobufCBinaryData from, GError **error);

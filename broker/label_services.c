#include "broker/label_services.h"

#include "broker/version1.h"
#include "proto/label.pb-c.h"
#include "store/labels.h"

#include <string.h>

typedef struct {
    ff_store_t *store;
    ff_arena_t *arena;
    const Framefold__LabelCall *message;
    const char *label;
} call_t;

bool ff_is_label_service(uint32_t service) {
    return service >= FF_SERVICE_LABEL_WRITE && service <= FF_SERVICE_LABEL_BODY;
}

bool ff_label_service_writes(ff_service_t service) {
    return service == FF_SERVICE_LABEL_WRITE || service == FF_SERVICE_LABEL_KEEP ||
           service == FF_SERVICE_LABEL_REMOVE;
}

static bool read_offers(const call_t *call, ff_label_offer_t **offers, GError **error) {
    const Framefold__LabelCall *message = call->message;
    if (message->n_entries == 0 || message->n_entries > FF_MAX_ENTRIES_PER_CALL)
        return FF_FAIL(error, FF_ERROR_INPUT, "a call writes 1 to %d entries, not %zu",
                       FF_MAX_ENTRIES_PER_CALL, message->n_entries);
    *offers = FF_NEW(call->arena, ff_label_offer_t, message->n_entries);
    for (size_t i = 0; i < message->n_entries; i++) {
        if (!ff_entry_decode(call->arena, message->entries[i], &(*offers)[i].entry, error))
            return false;
        (*offers)[i].encoded = message->entries[i];
        (*offers)[i].has_body = i < message->n_have_bodies && message->have_bodies[i];
        if (i < message->n_variable_fingerprints)
            (*offers)[i].variable_fingerprint = message->variable_fingerprints[i];
    }
    return true;
}

static GBytes *write_entries(const call_t *call, GError **error) {
    size_t count = call->message->n_entries;
    ff_label_offer_t *offers = NULL;
    if (!read_offers(call, &offers, error) ||
        !ff_store_label_write(call->store, call->label, offers, count, error))
        return NULL;
    Framefold__LabelReply reply = FRAMEFOLD__LABEL_REPLY__INIT;
    reply.wanted = FF_NEW(call->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        if (offers[i].body_is_wanted)
            reply.wanted[reply.n_wanted++] = i;
    return ff_message_pack(&reply.base);
}

static bool keep_body(const call_t *call, GError **error) {
    const Framefold__KeptBody *kept = call->message->kept;
    if (!kept || !kept->recipe || kept->body.len == 0 || kept->body.len > FF_MAX_KEPT_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "a label keeps a recipe with a body of 1 to %d bytes",
                       FF_MAX_KEPT_BODY_BYTES);
    if (kept->variables.len > FF_MAX_KEPT_VARIABLE_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "a label keeps at most %d bytes of names with a body",
                       FF_MAX_KEPT_VARIABLE_BYTES);
    ff_entry_t entry;
    if (!ff_entry_decode(call->arena, kept->entry, &entry, error))
        return false;
    ff_recipe_t recipe = ff_recipe_from_message(kept->recipe);
    ff_digest_t digest = ff_digest(kept->body.data, kept->body.len);
    ff_digest_t key = ff_key(&digest, recipe);
    ff_digest_t old_key = ff_version1_key(&digest, kept->recipe);
    if (!ff_digest_equal(&key, &entry.key) && !ff_digest_equal(&old_key, &entry.key))
        return FF_FAIL(error, FF_ERROR_INPUT, "the key of %.80s is not that of its body and recipe",
                       entry.function);
    return ff_store_label_keep(call->store, call->label, &entry, recipe, kept->body, kept->variables, error);
}

static bool read_call(call_t *call, GBytes *payload, GError **error) {
    call->message = ff_message_unpack(call->arena, &framefold__label_call__descriptor, payload);
    if (!call->message)
        return FF_FAIL(error, FF_ERROR_INPUT, "the bytes are no encoded call");
    ProtobufCBinaryData label = call->message->label;
    char *name = FF_NEW(call->arena, char, label.len + 1);
    call->label = label.len > 0 ? memcpy(name, label.data, label.len) : name;
    if (strlen(name) != label.len)
        return FF_FAIL(error, FF_ERROR_INPUT, "a label's name holds no NUL");
    return ff_label_check_name(name, error);
}

static GBytes *empty_if(bool succeeded) {
    return succeeded ? g_bytes_new(NULL, 0) : NULL;
}

GBytes *ff_label_serve(ff_store_t *store, ff_service_t service, GBytes *payload, GError **error) {
    if (service == FF_SERVICE_LABEL_LIST)
        return ff_store_label_list(store, error);
    g_auto(ff_arena_t) arena = {0};
    call_t call = {.store = store, .arena = &arena};
    if (!read_call(&call, payload, error))
        return NULL;
    switch (service) {
    case FF_SERVICE_LABEL_WRITE:
        return write_entries(&call, error);
    case FF_SERVICE_LABEL_KEEP:
        return empty_if(keep_body(&call, error));
    case FF_SERVICE_LABEL_REMOVE:
        return empty_if(ff_store_label_remove(store, call.label, error));
    case FF_SERVICE_LABEL_PAGE:
        return ff_store_label_page(store, call.label, call.message, error);
    default:
        return ff_store_label_body(store, call.label, call.message->from, error);
    }
}

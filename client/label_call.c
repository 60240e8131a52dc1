#include "client/label_call.h"

#include <string.h>

Framefold__LabelCall ff_label_call(const char *label) {
    Framefold__LabelCall call = FRAMEFOLD__LABEL_CALL__INIT;
    call.label = ff_data_of_text(label);
    call.knows_final = true;
    return call;
}

bool ff_label_refuse_reply(GError **error) {
    return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "the broker sent a malformed reply about a label");
}

/* A damaged store must not lead a reader in a circle. */
static bool advances(ProtobufCBinaryData from, ProtobufCBinaryData next) {
    return from.len == 0 || next.len == 0 ||
           (next.len == from.len && memcmp(next.data, from.data, from.len) > 0);
}

const Framefold__LabelReply *ff_label_ask(ff_session_t *session, ff_service_t service,
                                          const Framefold__LabelCall *call, ff_arena_t *arena,
                                          GError **error) {
    g_autoptr(GBytes) payload = ff_message_pack(&call->base);
    g_autoptr(GBytes) encoded = ff_session_call(session, service, payload, error);
    if (!encoded)
        return NULL;
    const Framefold__LabelReply *reply =
        ff_message_unpack(arena, &framefold__label_reply__descriptor, encoded);
    if (reply && advances(call->from, reply->next))
        return reply;
    ff_label_refuse_reply(error);
    return NULL;
}

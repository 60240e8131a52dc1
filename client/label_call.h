/* What the writer and the readers of labels share. Private to client/. */
#pragma once

#include "client/session.h"
#include "proto/label.pb-c.h"

/* A call that names a label, which it borrows, and says nothing else. */
Framefold__LabelCall ff_label_call(const char *label);

/* Blocks for the reply, which lives in the arena. */
const Framefold__LabelReply *ff_label_ask(ff_session_t *session, ff_service_t service,
                                          const Framefold__LabelCall *call, ff_arena_t *arena,
                                          GError **error);

/* Sets *error for a reply that makes no sense, and is false. */
bool ff_label_refuse_reply(GError **error);

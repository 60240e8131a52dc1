/* What the broker needs to serve peers of protocol 1, which knows only frame jobs. They have keys of their
 * own, send a body whole with its recipe, and do not compress. So their jobs go only to workers of
 * protocol 1 and of the same algorithm version. */
#pragma once

#include "broker/wire.h"
#include "proto/key.h"

ff_digest_t ff_version1_key(const ff_digest_t *body, const Framefold__Recipe *recipe);

/* What a worker's RESULT would say in the header: computed or failed. False if it is malformed. */
bool ff_version1_read_ending(GBytes *result, ff_ending_t *ending);

/* Puts an ANSWER into the terms of protocol 1. The caller frees what it returns, once that is sent. */
GBytes *ff_version1_adapt_answer(ff_message_t *answer);

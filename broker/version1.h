/* What the broker needs to serve peers of protocol 1, which knows only frame jobs. They have keys of their
 * own, send a body whole with its recipe, and do not compress. So their jobs go only to workers of
 * protocol 1 and of the same algorithm version. On the wire:
 *
 * - There are only commands 1 to 15. With no chunks, a payload must arrive within five seconds.
 * - Both hellos have `algorithm_version`. A request has `key` and `bytes` in place of `job` and `sizes`.
 * - INPUT has the request's `id`, a `recipe` and the body. JOB has the `recipe` and the body.
 * - An outcome is a plain Result, which itself says if the job failed or was abandoned. Its ending is 1. */
#pragma once

#include "broker/wire.h"
#include "proto/key.h"

/* The SHA-256 of the body's digest and the recipe's four fields, as 32-bit little-endian integers. */
ff_digest_t ff_version1_key(const ff_digest_t *body, const Framefold__Recipe *recipe);

/* What a worker's RESULT would say in the header: computed or failed. False if it is malformed. */
bool ff_version1_read_ending(GBytes *result, ff_ending_t *ending);

/* Puts an ANSWER into the terms of protocol 1. The caller frees what it returns, once that is sent. */
GBytes *ff_version1_adapt_answer(ff_message_t *answer);

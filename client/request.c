#include "client/request.h"

#include "proto/compression.h"

#include <string.h>

static uint64_t fingerprint(ff_digest_t digest) {
    uint64_t head = 0;
    memcpy(&head, digest.bytes, sizeof head);
    return GUINT64_FROM_LE(head);
}

ff_request_t ff_request_for(GBytes *job, GBytes *input, const ff_digest_t *digest, const char *origin,
                            ff_mode_t mode) {
    return (ff_request_t){
        .job = job,
        .key = ff_digest_of(job),
        .mode = mode,
        .inputs = {input ? g_bytes_ref(input) : NULL},
        .body_print = fingerprint(*digest),
        .identity = fingerprint(ff_digest(origin, strlen(origin))),
    };
}

void ff_request_clear(ff_request_t *request) {
    g_bytes_unref(g_steal_pointer(&request->job));
    for (size_t i = 0; i < FF_MAX_JOB_INPUTS; i++)
        g_bytes_unref(g_steal_pointer(&request->inputs[i]));
    ff_answer_clear(&request->answer);
}

GBytes *ff_answer_outcome(const ff_answer_t *answer, GError **error) {
    if (answer->error)
        g_propagate_error(error, g_error_copy(answer->error));
    return answer->outcome ? ff_zstd_expand(answer->outcome, error) : NULL;
}

void ff_answer_clear(ff_answer_t *answer) {
    g_bytes_unref(answer->outcome);
    g_clear_error(&answer->error);
    *answer = (ff_answer_t){0};
}

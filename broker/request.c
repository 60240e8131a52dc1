#include "broker/request.h"

#include "proto/codec.h"

#include <string.h>

static uint64_t fingerprint(const ff_digest_t *digest) {
    uint64_t head = 0;
    memcpy(&head, digest->bytes, sizeof head);
    return GUINT64_FROM_LE(head);
}

static uint64_t identity_of(const ff_function_t *function, ff_origin_t origin) {
    g_autofree char *text = g_strjoin("\n", origin.file, origin.name, function->properties.gpu,
                                      ff_stage_name(function->properties.stage), NULL);
    ff_digest_t digest = ff_digest(text, strlen(text));
    return fingerprint(&digest);
}

ff_request_t ff_request_for(const ff_function_t *function, ff_origin_t origin, ff_recipe_t wanted,
                            ff_mode_t mode) {
    ff_request_t request = {
        .recipe = ff_recipe_for_stage(wanted, function->properties.stage),
        .mode = mode,
        .body = ff_function_encode(function),
        .identity = identity_of(function, origin),
    };
    ff_digest_t digest = ff_digest(g_bytes_get_data(request.body, NULL), g_bytes_get_size(request.body));
    request.key = ff_key(&digest, request.recipe);
    request.body_print = fingerprint(&digest);
    return request;
}

void ff_request_clear(ff_request_t *request) {
    g_clear_pointer(&request->body, g_bytes_unref);
    ff_answer_clear(&request->answer);
}

void ff_answer_clear(ff_answer_t *answer) {
    if (answer->result)
        ff_result_destroy(answer->result);
    g_clear_error(&answer->error);
    *answer = (ff_answer_t){0};
}

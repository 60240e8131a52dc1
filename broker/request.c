#include "broker/request.h"

#include "proto/codec.h"

#include <string.h>

static uint64_t fingerprint(const ff_digest_t *digest) {
    uint64_t head = 0;
    memcpy(&head, digest->bytes, sizeof head);
    return GUINT64_FROM_LE(head);
}

static uint64_t identity_of(const ff_subject_t *subject) {
    g_autofree char *text = g_strjoin("\n", subject->origin.file, subject->origin.name, subject->gpu,
                                      ff_stage_name(subject->stage), NULL);
    ff_digest_t digest = ff_digest(text, strlen(text));
    return fingerprint(&digest);
}

ff_request_t ff_request_for_body(GBytes *body, const ff_subject_t *subject, ff_recipe_t wanted,
                                 ff_mode_t mode) {
    ff_recipe_t recipe = ff_recipe_for_stage(wanted, subject->stage);
    return (ff_request_t){
        .key = ff_key(&subject->digest, recipe),
        .recipe = recipe,
        .mode = mode,
        .body = body ? g_bytes_ref(body) : NULL,
        .body_print = fingerprint(&subject->digest),
        .identity = identity_of(subject),
    };
}

ff_request_t ff_request_for(const ff_function_t *function, ff_origin_t origin, ff_recipe_t wanted,
                            ff_mode_t mode) {
    g_autoptr(GBytes) body = ff_function_encode(function);
    ff_subject_t subject = {origin, function->properties.gpu, function->properties.stage, ff_digest_of(body)};
    return ff_request_for_body(body, &subject, wanted, mode);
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

#include "broker/version1.h"

#include "proto/result.h"

ff_digest_t ff_version1_key(const ff_digest_t *body, const Framefold__Recipe *recipe) {
    const struct {
        ff_digest_t body;
        uint32_t recipe[4];
    } job = {
        *body,
        {GUINT32_TO_LE(recipe->algorithm_version), GUINT32_TO_LE(recipe->passes),
         GUINT32_TO_LE(recipe->options), GUINT32_TO_LE(recipe->effort)},
    };
    return ff_digest(&job, sizeof job);
}

bool ff_version1_read_ending(GBytes *result, ff_ending_t *ending) {
    g_autoptr(ff_result_t) decoded = ff_result_decode(result, NULL);
    *ending = decoded && decoded->failure.text ? FF_ENDING_FAILED : FF_ENDING_COMPUTED;
    return decoded != NULL;
}

GBytes *ff_version1_adapt_answer(ff_message_t *answer) {
    ff_ending_t ending = answer->header.ending;
    if (ending >= FF_ENDING_FAILED)
        answer->header.ending = FF_ENDING_COMPUTED;
    if (ending <= FF_ENDING_FAILED)
        return NULL;
    answer->payload =
        ff_result_encode_failure("given up after 3 attempts: each worker died or ran out of time");
    return answer->payload;
}

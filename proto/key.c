#include "proto/key.h"

#include "proto/arena.h"
#include "proto/wire.pb-c.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

ff_digest_t ff_digest(const void *data, size_t size) {
    struct sha256_ctx context;
    ff_digest_t digest;
    sha256_init(&context);
    sha256_update(&context, size, data);
    sha256_digest(&context, sizeof digest.bytes, digest.bytes);
    return digest;
}

ff_digest_t ff_digest_of(GBytes *bytes) {
    return ff_digest(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

GBytes *ff_job_encode(const char *kind, const char *tool, GBytes *parameters, const ff_digest_t *inputs,
                      size_t count) {
    Framefold__Job job = FRAMEFOLD__JOB__INIT;
    job.kind = (char *)kind;
    job.tool = (char *)tool;
    job.parameters = ff_data_of(parameters);
    job.inputs = (ProtobufCBinaryData){count * sizeof *inputs, (uint8_t *)inputs};
    return ff_message_pack(&job.base);
}

GBytes *ff_frame_job(const ff_digest_t *body, ff_recipe_t recipe) {
    Framefold__Recipe message = ff_recipe_to_message(recipe);
    g_autoptr(GBytes) parameters = ff_message_pack(&message.base);
    g_autofree char *tool = g_strdup_printf("%u", recipe.algorithm_version);
    return ff_job_encode(FF_KIND_FRAME, tool, parameters, body, 1);
}

ff_digest_t ff_key(const ff_digest_t *body, ff_recipe_t recipe) {
    g_autoptr(GBytes) job = ff_frame_job(body, recipe);
    return ff_digest_of(job);
}

void ff_digest_format(const ff_digest_t *digest, char text[FF_DIGEST_TEXT_SIZE]) {
    base16_encode_update(text, sizeof digest->bytes, digest->bytes);
    text[FF_DIGEST_TEXT_SIZE - 1] = '\0';
}

guint ff_digest_hash(gconstpointer digest) {
    guint hash = 0;
    memcpy(&hash, digest, sizeof hash);
    return hash;
}

gboolean ff_digest_equal(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ff_digest_t)) == 0;
}

uint64_t ff_variables_fingerprint(ProtobufCBinaryData field) {
    uint64_t fingerprint = 0;
    if (field.len) {
        ff_digest_t digest = ff_digest(field.data, field.len);
        memcpy(&fingerprint, digest.bytes, sizeof fingerprint);
    }
    return GUINT64_FROM_LE(fingerprint);
}

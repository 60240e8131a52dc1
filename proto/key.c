#include "proto/key.h"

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

ff_digest_t ff_key(const ff_digest_t *body, ff_recipe_t recipe) {
    const struct {
        ff_digest_t body;
        uint32_t recipe[4];
    } job = {
        *body,
        {GUINT32_TO_LE(recipe.algorithm_version), GUINT32_TO_LE(recipe.passes), GUINT32_TO_LE(recipe.options),
         GUINT32_TO_LE(recipe.effort)},
    };
    return ff_digest(&job, sizeof job);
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

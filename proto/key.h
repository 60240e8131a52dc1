/* A job is a body and a recipe. Its key names it on the wire and in the store. */
#pragma once

#include "proto/recipe.h"

enum {
    FF_DIGEST_SIZE = 32,
    FF_DIGEST_TEXT_SIZE = 2 * FF_DIGEST_SIZE + 1,
};

/* A SHA-256 digest. */
typedef struct {
    uint8_t bytes[FF_DIGEST_SIZE];
} ff_digest_t;

ff_digest_t ff_digest(const void *data, size_t size);
ff_digest_t ff_digest_of(GBytes *bytes);

/* `body` is the digest of the encoded function, so the key can be checked without decoding. */
ff_digest_t ff_key(const ff_digest_t *body, ff_recipe_t recipe);

void ff_digest_format(const ff_digest_t *digest, char text[FF_DIGEST_TEXT_SIZE]);

/* For a GHashTable whose keys point to digests. */
guint ff_digest_hash(gconstpointer digest);
gboolean ff_digest_equal(gconstpointer a, gconstpointer b);

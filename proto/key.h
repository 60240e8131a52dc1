/* A job is a kind, a tool, parameters and the digests of its inputs: a Job of wire.proto. The digest of its
 * encoding is its key, which names it in the broker and in the store. */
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

GBytes *ff_job_encode(const char *kind, const char *tool, GBytes *parameters, const ff_digest_t *inputs,
                      size_t count);

/* A frame job runs the passes on one function. Its input is the encoded function, which is called its body.
 * Its parameters are the recipe, and its tool is the algorithm version in decimal. */
#define FF_KIND_FRAME "frame"
GBytes *ff_frame_job(const ff_digest_t *body, ff_recipe_t recipe);

/* The key of that job. */
ff_digest_t ff_key(const ff_digest_t *body, ff_recipe_t recipe);

/* Tells apart the names that go with one key, given as a Variables message. It is 0 for an empty field. */
uint64_t ff_variables_fingerprint(ProtobufCBinaryData field);

void ff_digest_format(const ff_digest_t *digest, char text[FF_DIGEST_TEXT_SIZE]);

/* For a GHashTable whose keys point to digests. */
guint ff_digest_hash(gconstpointer digest);
gboolean ff_digest_equal(gconstpointer a, gconstpointer b);

/* CURVE keys, and the files that hold them. A line has `framefold-public-1` or `framefold-secret-1`, the key
 * in Base64, and an optional label for the log. Empty lines and those that begin with # are ignored.
 *
 * A file that cannot be used is FF_ERROR_USAGE. No message quotes a file, since it may hold a secret. */
#pragma once

#include "proto/error.h"

#include <stdint.h>

enum {
    FF_CURVE_KEY_BYTES = 32,
    FF_MAX_KEY_FILE_BYTES = 16 << 20,
};

/* What a client or worker needs for a broker that has key lists. Both are NULL for one that has none. */
typedef struct {
    const char *key;        /* the file with our own secret key */
    const char *broker_key; /* the file with the broker's public key */
} ff_key_files_t;

typedef struct {
    uint8_t bytes[FF_CURVE_KEY_BYTES];
} ff_curve_key_t;

typedef struct {
    ff_curve_key_t secret;
    ff_curve_key_t public;
    ff_curve_key_t broker; /* public */
} ff_credentials_t;

/* Fails unless both files are given. */
bool ff_credentials_read(const ff_key_files_t *files, ff_credentials_t *credentials, GError **error);

/* Refuses a file that every user may read. */
bool ff_secret_key_read(const char *path, ff_curve_key_t *key, GError **error);

/* `label` is what follows the key on its line, and may be empty. */
typedef void (*ff_key_visitor_fn)(const ff_curve_key_t *key, const char *label, void *context);

/* Visits the public keys in a file, or in the *.pub files of a folder. Fails if there is none. */
bool ff_key_list_read(const char *path, ff_key_visitor_fn visit, void *context, GError **error);

/* As it stands in a file. The caller frees it. */
char *ff_curve_key_text(const ff_curve_key_t *key);

/* Writes a new pair to STEM.key and STEM.pub, or else nothing. Never replaces a file. */
bool ff_key_pair_create(const char *stem, GError **error);

/* libframefold: look up and submit AMDGPU machine functions from a build system or a driver.
 *
 *     cc client.c $(pkg-config --cflags --libs framefold)
 *
 * A client does what `framefold run` and `framefold lookup` do with their default passes, on MIR text in
 * memory, and shares results with them. lookup_or_submit.c, among the package's examples, is a whole program.
 *
 * Know this first:
 *
 * - Rewritten MIR is for measuring, comparing and testing. llc loses state when it is resumed from a file, so
 *   code that ships should go through the compiler plugin.
 * - A client runs threads, so it must not be used across a fork(). They take no signals. It installs no
 *   signal handler, and writes nothing to standard output or standard error.
 * - A client may be destroyed during exit(). If it never is, its last results may not be stored.
 * - Any number of threads may call framefold_lookup() and framefold_submit() on one client. Both block.
 * - A store must be on a local file system. LMDB maps it, so a store that is truncated while it is open, or
 *   whose page headers are damaged, can raise a signal.
 * - When memory or threads run out, the process is aborted. libzmq draws a few numbers from rand().
 *
 * Later releases only add functions, and fields at the end of the two structures. */
#ifndef FRAMEFOLD_H
#define FRAMEFOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct framefold_client framefold_client_t;
typedef struct framefold_reply framefold_reply_t;

/* Start from FRAMEFOLD_OPTIONS_INIT. The strings are copied. A NULL one is taken from the environment
 * variable that is named beside it, as the command line does. */
typedef struct {
    size_t size;            /* of this structure, as the caller was compiled */
    const char *store;      /* FRAMEFOLD_STORE; by default framefold/ in the user's cache folder */
    const char *broker;     /* FRAMEFOLD_BROKER, unless `store` is given; such as "tcp://builds:5555" */
    const char *key;        /* FRAMEFOLD_KEY: the file with our secret key */
    const char *broker_key; /* FRAMEFOLD_BROKER_KEY: the file with the broker's public key */
    const char *gpu;        /* for functions that name none; may be NULL */
    uint32_t threads;       /* for local work, up to 1,024; 0 for one per processor */
    bool no_fallback;       /* fail, rather than work locally, when the broker is away */
    void (*warn)(const char *line); /* called on any thread, as when falling back; may be NULL */
} framefold_options_t;

#define FRAMEFOLD_OPTIONS_INIT                                                                               \
    { sizeof(framefold_options_t), NULL, NULL, NULL, NULL, NULL, 0, false, NULL }

typedef enum {
    FRAMEFOLD_OK,
    FRAMEFOLD_MISS,  /* a lookup found no result */
    FRAMEFOLD_ERROR, /* the function cannot be read, or its rewrite was not proved; its text stays as it was
                      */
} framefold_status_t;

/* What became of one function. The fields mean what their namesakes in `framefold run --json` do. */
typedef struct {
    const char *name;
    const char *stage; /* "locals", "copies", "sgpr-spills" or "vgpr-spills"; NULL if it cannot be read */
    const char *hash;  /* the key of its result, in 64 hexadecimal digits; likewise */
    framefold_status_t status;
    const char *error; /* "NAME:LINE: cause", or NULL */
    bool cached;       /* the result was in the store, and this client had not put it there */
    const char *miss;  /* why it was not, such as "changed-body"; or NULL */
    /* With FRAMEFOLD_OK. Frames are in bytes per lane. */
    uint64_t frame_before;
    uint64_t frame_after;
    uint64_t frame_bound;
    uint64_t lanes_before;
    uint64_t lanes_after;
    uint64_t copies_before;
    uint64_t copies_after;
} framefold_function_t;

/* Each function that takes `error` returns NULL when it fails. Then, unless `error` is NULL, *error is a
 * message that the caller gives to free(). */

/* `options` may be NULL. Fails if an option, a key file or the local store is unusable. A broker is connected
 * to in the background, so one that is away is no failure here. */
framefold_client_t *framefold_client_new(const framefold_options_t *options, char **error);

/* Writes the last results to the store. No call on the client may be under way; replies stay valid. */
void framefold_client_destroy(framefold_client_t *client);

/* Says which of the functions in a MIR file have a result, and computes nothing. `name` stands for the file
 * in messages, and lets a miss be explained as a changed body. The text is needed only during the call.
 *
 * Fails if the text as a whole is no AMDGPU MIR or has 2 GiB or more, or if the broker is away and
 * `no_fallback` is set. A fault in one function is that function's status. */
framefold_reply_t *framefold_lookup(framefold_client_t *client, const char *name, const char *mir,
                                    size_t size, char **error);

/* The same, but what is missing is computed, proved and stored, and the reply has the rewritten text. */
framefold_reply_t *framefold_submit(framefold_client_t *client, const char *name, const char *mir,
                                    size_t size, char **error);

/* The functions in the text's order, and NULL past the last. They last as long as the reply. */
const framefold_function_t *framefold_reply_function(const framefold_reply_t *reply, size_t index);

/* The rewritten file, ended by a NUL that *size does not count; NULL after a lookup. `size` may be NULL. */
const char *framefold_reply_mir(const framefold_reply_t *reply, size_t *size);

void framefold_reply_destroy(framefold_reply_t *reply);

/* Of the library that is loaded, such as "0.1.0". */
const char *framefold_version(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

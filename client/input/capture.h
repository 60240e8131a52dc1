/* Turns LLVM IR into MIR with the user's llc, and keeps what it captured in the local store.
 *
 * ff_capture() is thread-safe. */
#pragma once

#include "proto/function.h"
#include "store/store.h"

typedef struct ff_capturer ff_capturer_t;

/* All of it is borrowed for the capturer's life. */
typedef struct {
    const char *llc;   /* NULL for llc-22 or, failing that, llc */
    char **flags;      /* may be NULL */
    const char *gpu;   /* may be NULL */
    uint32_t seconds;  /* for one run of llc */
    ff_store_t *store; /* NULL to keep nothing */
} ff_capture_options_t;

/* Asks llc for its version, and fails if that does not work. */
ff_capturer_t *ff_capturer_new(const ff_capture_options_t *options, GError **error);
void ff_capturer_destroy(ff_capturer_t *capturer);

/* The MIR of `ir` at a stage. `path` is for messages: llc never sees it. Once a module has failed, its later
 * stages fail at once, and in the same words. */
GBytes *ff_capture(ff_capturer_t *capturer, const char *path, GBytes *ir, ff_stage_t stage, GError **error);

/* Turns LLVM IR into MIR, by a compile job that stops llc at a stage. */
#pragma once

#include "client/request.h"
#include "proto/function.h"
#include "worker/compile/compiler.h"

typedef struct {
    const ff_compiler_t *llc;
    char **flags;    /* may be NULL */
    const char *gpu; /* likewise */
    uint32_t seconds;
    ff_mode_t mode;
} ff_capturer_t;

/* Fails if llc could make nothing of the module. `path` is for messages: llc never sees it. */
bool ff_capture_request(const ff_capturer_t *capturer, const char *path, GBytes *ir, ff_stage_t stage,
                        ff_request_t *request, GError **error);

/* The MIR, once the request has its answer. */
GBytes *ff_capture_text(const char *path, const ff_request_t *request, GError **error);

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

/* The flag that stops llc at a stage. */
const char *ff_capture_flag(const ff_capturer_t *capturer, ff_stage_t stage);

/* `flag` says what llc is to write: it is such a flag, or another like -filetype=obj.
 * Fails if llc could make nothing of the module. `path` is for messages: llc never sees it. */
bool ff_capture_request(const ff_capturer_t *capturer, const char *path, GBytes *ir, const char *flag,
                        ff_request_t *request, GError **error);

/* What llc wrote, once the request has its answer. */
GBytes *ff_capture_text(const char *path, const ff_request_t *request, GError **error);

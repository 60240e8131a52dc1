/* The MessagePack of one metadata note, in HSA's schema or PAL's. */
#pragma once

#include "compiler/objects/kernel.h"
#include "compiler/objects/slice.h"

enum {
    FF_RSRC1_WGP_MODE = 1 << 29 /* in the register COMPUTE_PGM_RSRC1; without it, a kernel runs in CU mode */
};

/* The kernel has what the note states. Its GPU is NULL if the note names none. */
typedef bool (*ff_stated_fn)(ff_built_kernel_t *kernel, void *context, GError **error);

/* Stops at the first failure, which is a bare cause. */
bool ff_metadata_read(ff_slice_t note, ff_stated_fn stated, void *context, GError **error);

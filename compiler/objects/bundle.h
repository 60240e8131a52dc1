/* Clang's wrappers around the device code of one translation unit: offload bundles, plain or compressed,
 * and the offload binaries of its new driver. */
#pragma once

#include "compiler/objects/slice.h"

#define FF_BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

/* `target` is a bundle's name for an image that is for an AMD GPU. It is NULL for the image of an offload
 * binary, which may be for any device. Both last only for the call. */
typedef void (*ff_image_fn)(const char *target, ff_slice_t image, void *context);

bool ff_is_bundle(ff_slice_t bytes);

/* Reads the one that `bytes` begin with, and gives its size. Errors are bare causes. */
bool ff_bundle_read(ff_slice_t bytes, ff_image_fn visit, void *context, size_t *size, GError **error);

/* The kernels in built files: code objects, offload bundles, and the objects, libraries, programs and
 * archives that hold them. It needs neither LLVM nor ROCm, and takes any bytes. */
#pragma once

#include "compiler/objects/kernel.h"

/* Called in the order of the files, on the caller's thread. Each message begins with the file's path. */
typedef struct {
    void (*kernel)(const ff_built_kernel_t *kernel, void *context);
    /* A file, or a part of one, is unreadable or damaged. The scan goes on with the rest. */
    void (*error)(const GError *error, void *context);
    /* A path that was given has no kernel, and is not damaged. If this is NULL, `error` is called. */
    void (*empty)(const GError *reason, void *context);
    void *context;
} ff_scan_visitor_t;

/* For `error` or `empty`. */
void ff_scan_ignore(const GError *error, void *context);

/* A folder gives the built files under it, sorted by name at each level, and its other files are skipped.
 * Links are followed, and a file with several names is read once. */
void ff_scan_path(const char *path, const ff_scan_visitor_t *visitor);

/* One scan of all, up to a NULL. */
void ff_scan_paths(char *const *paths, const ff_scan_visitor_t *visitor);

/* `name` stands for the path. */
void ff_scan_bytes(const char *name, const void *data, size_t size, const ff_scan_visitor_t *visitor);

enum {
    FF_BUILT_MAGIC_BYTES = 24
};

/* Looks only at the first FF_BUILT_MAGIC_BYTES, so it does not say whether there is GPU code. */
bool ff_is_built(const void *data, size_t size);

/* The same of a regular file. False for anything else, and it reads nothing from a pipe. */
bool ff_is_built_file(const char *path);

/* Whole files in and out. GLib's own calls have no size limit, and sync every file that they replace. */
#pragma once

#include "proto/error.h"

#include <stdint.h>

#define FF_MAX_FILE_BYTES ((size_t)INT32_MAX)

/* `path` may be a pipe, or "-" for standard input. Fails with "PATH: cause". */
GBytes *ff_file_read(const char *path, GError **error);

/* Creates missing folders. Readers see the old file or all of the new one. Fails with "PATH: cause". */
bool ff_file_replace(const char *path, const GString *text, GError **error);

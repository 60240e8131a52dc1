/* Reads whole files. GLib's own call has no size limit. */
#pragma once

#include "proto/error.h"
#include "proto/limits.h"

#include <stdint.h>
#include <sys/stat.h>

/* `path` may be a pipe, or "-" for standard input. Fails with "PATH: cause". */
GBytes *ff_file_read(const char *path, GError **error);

/* Its size and time, which change when a program is rebuilt. The caller frees it. */
char *ff_file_stamp(const struct stat *status);

/* Whole files in and out. GLib's own calls have no size limit, and sync every file that they replace. */
#pragma once

#include "proto/error.h"
#include "proto/limits.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* `path` may be a pipe, or "-" for standard input. Fails with "PATH: cause". */
GBytes *ff_file_read(const char *path, GError **error);

/* Its size and time, which change when a program is rebuilt. The caller frees it. */
char *ff_file_stamp(const struct stat *status);

/* Creates missing folders. Readers see the old file or all of the new one. Fails with "PATH: cause". */
bool ff_file_replace(const char *path, const GString *text, GError **error);

/* The same in pieces. Declare it as `g_auto(ff_draft_t) draft = ff_draft_open(path)`: a draft that is not
 * published vanishes. The first failure is kept for ff_draft_publish() to report. */
typedef struct {
    const char *path;
    char *draft_path; /* NULL once there is no draft */
    FILE *file;
    char *buffer;
    int failure; /* an errno, or 0 */
} ff_draft_t;

ff_draft_t ff_draft_open(const char *path);
void ff_draft_write(ff_draft_t *draft, const void *data, size_t size);
bool ff_draft_publish(ff_draft_t *draft, GError **error);
void ff_draft_clear(ff_draft_t *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_draft_t, ff_draft_clear)

/* The writer of every output file.
 *
 * A FIFO or a device is written directly. Anything else is drafted beside the file that the path's symbolic
 * links lead to, and then takes that file's place, mode and owner at once. A file with several hard links is
 * overwritten from the finished draft instead. Missing folders are made, and nothing is synced. */
#pragma once

#include "worker/compile/temporary.h"

#include <stdio.h>

/* Declare it as `g_auto(ff_draft_t) draft = {0}`: a draft that is not published vanishes. */
typedef struct {
    const char *path;
    char *target; /* NULL if it is written directly */
    bool overwrites;
    ff_temporary_t temporary;
    FILE *file;
    char *buffer;
    int failure; /* the first errno, which ff_draft_publish() reports */
} ff_draft_t;

void ff_draft_open(ff_draft_t *draft, const char *path);
void ff_draft_write(ff_draft_t *draft, const void *data, size_t size);

/* Fails with "PATH: cause", as do the next two. */
bool ff_draft_publish(ff_draft_t *draft, GError **error);

bool ff_file_replace(const char *path, const GString *text, GError **error);

/* Copies what a compiler has built. As with a compiler, it gets its own mode, and hard links to the earlier
 * file keep that file. */
bool ff_file_install(const char *built, const char *path, GError **error);

void ff_draft_clear(ff_draft_t *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_draft_t, ff_draft_clear)

/* Where the symbolic links at `path` lead, whether or not a file is there. The caller frees it. */
char *ff_link_target(const char *path);

/* Fails with FF_ERROR_USAGE if both name one regular file. Either may be NULL, and `input` may be "-". */
bool ff_output_spares(const char *output, const char *input, GError **error);

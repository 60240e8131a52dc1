/* Temporary files and folders, listed so that a process which ends early can remove them. */
#pragma once

#include "proto/error.h"

/* Declare it as `g_auto(ff_temporary_t) temporary = {0}`, which removes it with all that it holds. */
typedef struct {
    char *path;
    GList link;
} ff_temporary_t;

/* A hidden file in `folder`. Gives its descriptor, or -1 with errno set. */
int ff_temporary_file(ff_temporary_t *temporary, const char *folder, int mode);

/* A private folder in TMPDIR, whose name begins with `prefix`. */
bool ff_temporary_folder(ff_temporary_t *temporary, const char *prefix, GError **error);

void ff_temporary_clear(ff_temporary_t *temporary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_temporary_t, ff_temporary_clear)

/* Calls `work`, which must not allocate. ff_temporaries_abandon() waits for it, so no signal cuts it short.
 */
int ff_uninterrupted(int (*work)(void *context), void *context);

/* Removes them all, and blocks any thread that would make another. It is safe in a signal handler. */
void ff_temporaries_abandon(void);

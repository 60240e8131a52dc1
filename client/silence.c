#include "client/silence.h"

#include <glib/gstdio.h>
#include <stdlib.h>

enum {
    REMEMBERED_SECONDS = 60,
};

static char *path_of(const char *endpoint) {
    g_autofree char *name = g_uri_escape_string(endpoint, NULL, FALSE);
    return g_strconcat(g_get_user_runtime_dir(), "/framefold-silent-", name, NULL);
}

bool ff_silence_is_known(const char *endpoint) {
    g_autofree char *path = path_of(endpoint);
    GStatBuf status;
    return g_stat(path, &status) == 0 && llabs(time(NULL) - status.st_mtime) < REMEMBERED_SECONDS;
}

void ff_silence_note(const char *endpoint) {
    g_autofree char *path = path_of(endpoint);
    if (!ff_silence_is_known(endpoint))
        g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

void ff_silence_forget(const char *endpoint) {
    g_autofree char *path = path_of(endpoint);
    g_unlink(path);
}

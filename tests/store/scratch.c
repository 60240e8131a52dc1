#include "tests/store/scratch.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

static char *directory;

void scratch_create(void) {
    directory = g_dir_make_tmp("framefold-XXXXXX", NULL);
    g_assert(directory);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

void scratch_remove(void) {
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_free(directory);
}

const char *scratch_path(const char *name) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_intern_string(path);
}

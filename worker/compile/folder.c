#include "worker/compile/folder.h"

#include <ftw.h>
#include <stdio.h>

enum {
    OPEN_FOLDERS = 8,
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void ff_folder_remove(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

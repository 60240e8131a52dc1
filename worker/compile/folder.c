#include "worker/compile/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    ATTEMPTS = 3, /* a compiler may still be adding files */
    DEEPEST = 8,
};

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. nftw() would allocate. */
static void remove_at(int parent, const char *name, int depth) {
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT || depth == DEEPEST)
        return;
    for (int i = 0; unlinkat(parent, name, AT_REMOVEDIR) != 0 && i < ATTEMPTS; i++) {
        int folder = openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0)
            return;
        struct dirent64 entries[2];
        for (ssize_t size = 0; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
            for (ssize_t at = 0; at < size;) {
                const struct dirent64 *entry = (const void *)((const char *)entries + at);
                if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                    remove_at(folder, entry->d_name, depth + 1);
                at += entry->d_reclen;
            }
        }
        close(folder);
    }
}

void ff_folder_remove(const char *path) {
    remove_at(AT_FDCWD, path, 0);
}

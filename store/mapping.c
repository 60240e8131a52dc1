#include "store/mapping.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* LMDB does not tell where its map lies, but the kernel does, in lines such as "7f00-7f80 r--s ...". */
void ff_mapping_let_go(const void *address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    g_autofree char *line = NULL;
    size_t capacity = 0;
    uintptr_t inside = (uintptr_t)address;
    while (getline(&line, &capacity, maps) > 0) {
        char *rest = NULL;
        uintptr_t begin = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (begin <= inside && inside < end && g_str_has_prefix(rest, " r--s"))
            madvise((char *)address - (inside - begin), end - begin, MADV_DONTNEED);
    }
    fclose(maps);
}

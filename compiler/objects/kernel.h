/* What a built file says of one kernel. docs/scan.md describes each figure. */
#pragma once

#include "proto/entry.h"

/* It owns nothing, and lasts only for the call that gets it. Keep its entry with ff_entry_copy(). */
typedef struct {
    /* At FF_STAGE_FINAL, and it passes ff_entry_check(). A measure that the file lacks is absent.
     *
     * The module is the file's path below the folder that was given, or else its name, with its extension.
     * A member of an archive follows in brackets: lib/libk.a(sum.o). When a scan meets the same module,
     * function and GPU again, as with static kernels of two source files, it adds #2, #3 and so on.
     * The key is a digest of the figures. */
    ff_entry_t entry;
    const char *file;        /* the path as given or found, and then any member in brackets */
    uint32_t launch_bound;   /* the largest workgroup that it may be launched with; 0 if not stated */
    bool size_is_required;   /* no smaller one either */
    bool cu_mode;            /* as for ff_capacity_of() */
    uint32_t reserved_vgprs; /* what a wave is given, which may exceed what it uses; 0 if not stated */
} ff_built_kernel_t;

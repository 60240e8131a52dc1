/* From the PATH arguments to the list of files, and where each is written. */
#pragma once

#include "proto/array.h"
#include "proto/error.h"

#include <sys/types.h>

/* What tells files apart, whatever their paths. */
typedef struct {
    dev_t device;
    ino_t inode;
} ff_file_id_t;

typedef struct {
    char *path;          /* "-" is standard input */
    char *output;        /* NULL if nothing is to be written */
    const char *problem; /* a static text if it is known to be unreadable, or else NULL */
    uint64_t size;       /* 0 if unknown */
    ff_file_id_t id;     /* zero if unknown */
} ff_input_t;

/* Declare it as `g_auto(ff_inputs_t) inputs = {0}`. */
typedef struct {
    ff_input_t *files; /* stb_ds array */
    uint64_t bytes;
} ff_inputs_t;

/* A folder gives the .mir files under it, sorted by name at each level. Links are followed, except into a
 * folder that is being searched, and `output_folder`, which may be NULL, is not searched by the way.
 *
 * Fails if there is nothing to read, or if an output would overwrite another output or another input. */
bool ff_inputs_find(ff_inputs_t *inputs, char *const *paths, const char *output_folder, GError **error);

void ff_inputs_clear(ff_inputs_t *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_inputs_t, ff_inputs_clear)

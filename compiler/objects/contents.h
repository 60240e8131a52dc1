/* Finds the code objects in one file, through archives, host objects and bundles. */
#pragma once

#include "compiler/objects/code_object.h"

typedef struct {
    ff_found_fn found;
    void (*damaged)(const char *cause, void *context); /* the search goes on */
    void *context;

    /* The search keeps these. Start them at zero. */
    const char *member; /* of an archive, during the calls; or NULL */
    const char *hint;   /* why the file may have no kernels, though it is meant for a GPU; or NULL */
    unsigned depth;
} ff_contents_t;

/* Whether the bytes begin as a file that the search looks into. */
bool ff_has_contents(ff_slice_t bytes);

void ff_contents_search(ff_contents_t *contents, ff_slice_t bytes);

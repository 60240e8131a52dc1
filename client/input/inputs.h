/* From the PATH arguments to the list of inputs, and where each is written. */
#pragma once

#include "client/input/input.h"

gboolean ff_file_id_equal(gconstpointer left, gconstpointer right);

typedef struct {
    const char *output_folder; /* may be NULL; it is not searched by the way */
    const char *ir_suffix;     /* of the output of IR; NULL for .STAGE.mir */
    bool only_mir;
    bool has_stage; /* otherwise IR gives an input for each stage */
    ff_stage_t stage;
} ff_search_t;

/* A folder gives the MIR, IR and packs under it, sorted by name at each level. Links are followed, except
 * into a folder that is being searched.
 *
 * Fails if there is nothing to read, or if an output would overwrite another output or an input, unless it
 * is that input's own path. A file that is rewritten in place is listed by only the first of its names. */
bool ff_inputs_find(ff_inputs_t *inputs, char *const *paths, ff_search_t search, GError **error);

/* The first input of that content; NULL if there is none. */
const ff_input_t *ff_inputs_first(const ff_inputs_t *inputs, ff_content_t content);

void ff_inputs_clear(ff_inputs_t *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_inputs_t, ff_inputs_clear)

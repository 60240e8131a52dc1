/* Spells text that refers to the module so that two dumps of one function agree, although llc numbers
 * metadata and unnamed values anew in each. */
#pragma once

#include "mir/ir_values.h"
#include "mir/source.h"

typedef struct {
    const ff_module_t *module; /* may be NULL */
    ff_ir_values_t *values;
    ff_text_map_t *contents;    /* of metadata nodes. The two functions share it. */
    ff_text_map_t *own_indices; /* by the N of !N, in own_nodes */
    ff_span_t *own_nodes;       /* machineMetadataNodes */
    ff_text_map_t *spelt_nodes; /* by the N of !N, the index in `contents` */
    uint32_t distinct_count;
} ff_speller_t;

ff_speller_t ff_speller_for(const ff_mir_file_t *file, const ff_source_t *source, ff_text_map_t *contents);
void ff_speller_clear(ff_speller_t *speller);

/* A metadata node is spelt by its content. A `distinct` one, such as an alias scope, also by how many were
 * met before it, so the two spellers must be asked about corresponding text in the same order. */
void ff_spell(ff_speller_t *speller, ff_span_t text, GString *out);

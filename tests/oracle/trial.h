/* One seed through the generator, the passes, the checker and the interpreter, and then its wrong rewrites.
 */
#pragma once

#include "tests/oracle/mutate.h"

typedef enum {
    FF_TALLY_FUNCTIONS,
    FF_TALLY_CHANGED,
    FF_TALLY_SHARED_LOCALS,
    FF_TALLY_SHARED_SLOTS,
    FF_TALLY_HOSTED_AT_OFFSET,
    FF_TALLY_PLUGIN_HOSTED,
    FF_TALLY_PLUGIN_BEAT_LLVM,
    FF_TALLY_PLUGIN_LEFT_TO_LLVM,
    FF_TALLY_PLUGIN_SHARED_SLOTS,
    FF_TALLY_LAST_USE_CLEARED,
    FF_TALLY_SCALAR_BASE,
    FF_TALLY_VECTOR_BASE,
    FF_TALLY_SPILL_OFFSET,
    FF_TALLY_LOWERED,
    FF_TALLY_SEVERAL_LANE_VGPRS,
    FF_TALLY_SAVED_SGPRS,
    FF_TALLY_JOINED,
    FF_TALLY_JOINED_INTO_PART,
    FF_TALLY_CONSTANT_COPIED,
    FF_TALLY_LOCATION_LOST,
    FF_TALLY_DIVERGED,
    FF_TALLY_RETURNED,
    FF_TALLY_COUNT,
} ff_tally_kind_t;

/* Start with {0}. */
typedef struct {
    uint64_t functions[FF_TALLY_COUNT];
    uint64_t values;         /* in the traces of the originals */
    uint64_t defined_values; /* those of them that bind a rewrite */
    uint64_t copies_before;  /* at the stage `copies` */
    uint64_t copies_after;
    struct {
        uint64_t made;
        uint64_t wrong;    /* says the interpreter */
        uint64_t accepted; /* wrong, and yet called sound */
    } mutants[FF_MUTATION_COUNT];
} ff_tally_t;

const char *ff_tally_name(ff_tally_kind_t kind);

/* NULL if all agree. Otherwise a line that says who does not, then both functions; the caller frees it. */
char *ff_trial(uint64_t seed, bool with_mutants, ff_tally_t *tally);

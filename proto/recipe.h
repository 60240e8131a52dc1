/* What is to be done to a function: the passes, their options, and the version of the algorithms. */
#pragma once

#include "proto/function.h"
#include "proto/job.pb-c.h"
#include "proto/limits.h"

/* Raise it with any change that can alter a result, so that stored ones are no longer found. */
#define FF_ALGORITHM_VERSION 12

/* The numbers are part of the key. The order of running is the pipeline's. */
typedef enum {
    FF_PASS_STACK_COLORING,
    FF_PASS_SLOT_COLORING,
    FF_PASS_SGPR_SPILL_LOWERING,
    FF_PASS_SUBRANGE_JOINING,
    FF_PASS_LOCAL_STACK_ALLOCATION,
    FF_PASS_COUNT,
} ff_pass_t;

enum {
    FF_ALL_PASSES = (1 << FF_PASS_COUNT) - 1,
};

enum {
    FF_OPTION_NO_SHARING = 1 << 0,         /* no two objects or slots share */
    FF_OPTION_LIVES_FROM_MARKERS = 1 << 1, /* a local's life begins at its marker, not at its first use */
    FF_OPTION_PROTECT_STRAYS = 1 << 2,     /* leave alone a local that is accessed outside its markers */
    FF_OPTION_LOOSE_LOCALS = 1 << 3,       /* locals share, but get no offsets: LLVM's own pass follows */
    FF_OPTION_ONLY_IF_BETTER = 1 << 4,     /* leave locals to LLVM, unless that is larger or unsound */
};

typedef struct {
    uint32_t algorithm_version;
    uint32_t passes;  /* a bit for each ff_pass_t */
    uint32_t options; /* FF_OPTION_* */
    uint32_t effort;  /* how long the packer searches; 0 for not at all */
} ff_recipe_t;

/* Every pass, with no option, at the default effort. */
ff_recipe_t ff_recipe_default(void);

/* What the compiler plugin runs. LLVM's own passes still join the copies and lower the SGPR spills. */
ff_recipe_t ff_recipe_of_plugin(void);

/* `wanted` without the passes that are unsound at `stage`, and without the options that the remaining
 * passes ignore. Jobs carry this, so that such differences do not cause a miss. */
ff_recipe_t ff_recipe_for_stage(ff_recipe_t wanted, ff_stage_t stage);

Framefold__Recipe ff_recipe_to_message(ff_recipe_t recipe);
ff_recipe_t ff_recipe_from_message(const Framefold__Recipe *message);

const char *ff_pass_name(ff_pass_t pass);
bool ff_pass_parse(const char *name, ff_pass_t *pass);

/* What a function's IR does with the address of each local, which is what kept it out of registers. */
#pragma once

#include "mir/variables.h"

typedef enum {
    FF_USE_INDEXED, /* at an offset that is known only at run time */
    FF_USE_CHOSEN,  /* a branch or a loop picks its address, or another */
    FF_USE_PASSED,  /* its address goes to a call */
    FF_USE_COPIED,  /* it is an argument or a result that a call takes in memory */
    FF_USE_STORED,  /* its address is stored, or becomes a number or a part of some value */
    FF_USE_VOLATILE,
    FF_USE_COUNT,
} ff_use_kind_t;

typedef struct {
    bool is_found;
    ff_variable_t place; /* of the first such use. For a call, `name` is the callee, if that is known */
} ff_use_t;

typedef struct {
    const char *type;     /* as the IR spells it; NULL if the object's alloca is not known */
    ff_variable_t source; /* for a variable that the frame itself does not name */
    ff_use_t uses[FF_USE_COUNT];
} ff_alloca_t;

/* An element for each object of entry `index`, in the arena. After the stage `locals`, LLVM has merged and
 * moved allocas, and only those with names are found. */
ff_alloca_t *ff_mir_allocas(ff_arena_t *arena, const ff_mir_file_t *file, uint32_t index);

/* The functions that entry `index` calls by name, but for intrinsics. The list ends with NULL. */
const char **ff_mir_callees(ff_arena_t *arena, const ff_mir_file_t *file, uint32_t index);

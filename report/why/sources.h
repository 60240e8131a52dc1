/* The three things from which `why` can work. Each calls `show` for every kernel, with scratch or without. */
#pragma once

#include "compiler/objects/kernel.h"
#include "report/why/why.h"

void ff_why_from_built(const ff_built_kernel_t *kernel, ff_why_fn show, void *context);

/* Three outputs of llc for one module. Without scratch in any kernel, the two kinds of MIR may be NULL. */
typedef struct {
    const char *file;
    char *const *flags;          /* the user's, for llc; may be NULL */
    ff_entry_t *const *kernels;  /* stb_ds array: what the object states */
    const ff_finished_t *frames; /* where everything lies */
    const ff_mir_file_t *locals; /* the variables, before LLVM merged any */
} ff_why_module_t;

void ff_why_from_ir(const ff_why_module_t *module, ff_why_fn show, void *context);

/* The same figures from llc's comments, for Mesa's shaders, whose objects have no metadata. The caller frees
 * the stb_ds array and its entries. */
ff_entry_t **ff_why_kernels_of_assembly(GBytes *assembly, const char *gpu);

/* Gathers the stages of captured functions, which may come from several files. */
typedef struct ff_why_captures ff_why_captures_t;

typedef struct {
    const char *file;
    const char *module;
    const char *name;
    const ff_function_t *function;
    GBytes *variables;        /* as in proto/variables.h, or NULL */
    const ff_mir_file_t *mir; /* NULL for a pack */
    uint32_t index;           /* of its entry there */
} ff_why_captured_t;

ff_why_captures_t *ff_why_captures_new(void);
void ff_why_captures_add(ff_why_captures_t *captures, const ff_why_captured_t *captured);
void ff_why_captures_show(ff_why_captures_t *captures, ff_why_fn show, void *context);
void ff_why_captures_destroy(ff_why_captures_t *captures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_why_captures_t, ff_why_captures_destroy)

/* Splits a module of unoptimised device IR into units that are compiled apart, and linked again.
 *
 * A unit holds a kernel and its own copy of every function that it reaches. Variables exist once, in the
 * common unit, along with the kernels that must see each other. */
#pragma once

#include "worker/compile/compiler.h"

typedef struct {
    GBytes *module;
    char *name;     /* of its first kernel, for messages */
    char **entries; /* all of its kernels; NULL if the module is whole */
} ff_compile_unit_t;

/* Declare it as `g_auto(ff_split_t) split = {0}`. */
typedef struct {
    ff_compile_unit_t *units; /* stb_ds array, never empty */
    const char *why_whole;    /* if the module could not be split, and is the only unit */
    bool reads_files;         /* its assembly does, so no key could cover its input */
    char *file_id;
} ff_split_t;

/* `bitcode` must come from `compiler`. Unless it `exports_functions`, only its kernels and variables are of
 * use outside it. Thread-safe. */
ff_split_t ff_split(const ff_compiler_t *compiler, GBytes *bitcode, bool exports_functions);

/* A new reference to the object as it is to be linked, with what was kept out of the unit's key. */
GBytes *ff_split_restore(const ff_split_t *split, uint32_t unit, GBytes *object);

void ff_split_clear(ff_split_t *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_split_t, ff_split_clear)

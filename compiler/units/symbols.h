/* A module's functions, variables and aliases, and which of them refer to which. */
#pragma once

#include "compiler/units/llvm.h"
#include "proto/array.h"

#include <glib.h>

typedef enum {
    FF_SYMBOL_DECLARED,
    FF_SYMBOL_ENTRY,    /* a kernel, or a function that the object exports; one unit defines it */
    FF_SYMBOL_COPIED,   /* any other function, LDS, or a constant whose address means nothing */
    FF_SYMBOL_VARIABLE, /* it exists once, in the common unit */
    FF_SYMBOL_LIST,     /* such as llvm.used and llvm.global_ctors */
} ff_symbol_role_t;

typedef struct {
    char *name;
    ff_symbol_role_t role;
    bool is_function; /* or an alias */
    bool is_strong;   /* defined here, and neither local nor weak */
    bool is_inlined;  /* always */
    bool is_used;
    /* It calls through a pointer, takes a function's address or has LLVM number its printf formats. LLVM
     * settles registers, LDS and those numbers for a whole module, so all such code must be in one. So must
     * a weak function and its callers, and a variable and its alias. */
    bool needs_others;
    uint32_t instructions;
    uint32_t *refers_to; /* stb_ds array */
    uint32_t unit;       /* of an entry */
} ff_symbol_t;

enum {
    FF_COMMON_UNIT = 0,
};

/* Functions, then variables, then aliases, in the module's order. The caller frees the stb_ds array. */
LLVMValueRef *ff_global_values(const ff_llvm_t *llvm, LLVMModuleRef module);

/* An stb_ds array in that order. Unless the module `exports_functions`, only kernels are entries. It
 * simplifies the module. */
ff_symbol_t *ff_symbols_read(const ff_llvm_t *llvm, LLVMModuleRef module, bool exports_functions);
void ff_symbols_free(ff_symbol_t *symbols);

bool ff_is_kernel(const ff_llvm_t *llvm, LLVMValueRef value);
bool ff_linkage_is_local(LLVMLinkage linkage);

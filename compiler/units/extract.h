/* Makes one unit of a module: its entries and all that they reach, as text in which nothing else of the
 * module shows. */
#pragma once

#include "compiler/units/symbols.h"

/* HIP names a variable by a hash of the source's path and the command. The unit has this name in its place.
 * It ends with a dot, since an ELF string table would store a symbol such as `x` in its tail. */
#define FF_FILE_ID_PREFIX "__hip_cuid_"
#define FF_FILE_ID_PLACEHOLDER FF_FILE_ID_PREFIX "xxxxxxxxxxxxxxx."

typedef struct {
    const ff_llvm_t *llvm;
    GBytes *bitcode;
    const ff_symbol_t *symbols;
    const char *suffix;  /* for a static variable, which the units must share by name */
    const char *file_id; /* that variable's name, or NULL */
} ff_extraction_t;

/* The caller unrefs it. NULL if LLVM fails. */
GBytes *ff_extract_unit(const ff_extraction_t *extraction, uint32_t unit);

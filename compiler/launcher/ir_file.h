/* From one module of IR to its code object, by the launcher's path. */
#pragma once

#include "compiler/units/build.h"

typedef struct {
    const char *path; /* for messages */
    GBytes *ir;
    const char *gpu; /* if the module names none; may be NULL */
    char **flags;    /* for clang's driver; may be NULL */
    const char *output;
} ff_ir_file_t;

/* Writes the code object, and gives it too, since a FIFO cannot be read back. What cannot be done unit by
 * unit is compiled whole. Its error begins with a path. */
GBytes *ff_compile_ir_file(ff_builder_t *builder, const ff_ir_file_t *file, GError **error);

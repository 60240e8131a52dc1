/* What a module of IR, as text or bitcode, is to be compiled for. */
#pragma once

#include "worker/compile/compiler.h"

/* Each is NULL if the module does not say, or cannot be read. The caller frees them. `features` are those of
 * the first function that sets xnack or sramecc, with commas between them. */
void ff_ir_target(const ff_compiler_t *compiler, GBytes *ir, char **triple, char **gpu, char **features);

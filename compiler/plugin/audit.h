/* The checker's word on one of LLVM's own passes. */
#pragma once

#include "proto/function.h"

/* NULL if `after` is proved. Otherwise a line to show, which starts with "warning" if it is unsound and with
 * "note" if that cannot be told. The caller frees it. */
char *ff_audit(const char *path, const char *name, const ff_function_t *before, const ff_function_t *after);

/* Between a result and the compiler's own function. Three steps tie the proof to the code that ships:
 *
 * 1. The rewrite is proved.
 * 2. It is refused, before anything is touched, unless it changes only what the adapter can change.
 * 3. Afterwards the adapter reads the compiler's function again, and that must be the rewrite. */
#pragma once

#include "proto/recipe.h"

/* Runs the plugin's recipe with further `options` and that `effort`, and takes steps 1 and 2. NULL with no
 * error if LLVM's own answer is as good.
 *
 * The instructions of the rewrite that have an origin keep their order, block, opcode and shape. Only in
 * stage `locals` are any new, and those have no memory operands. */
ff_function_t *ff_rewrite_find(const ff_function_t *before, uint32_t options, uint32_t effort,
                               GError **error);

/* Step 3. `reread` numbers names, symbols and objects as `rewrite` does. It is changed. */
bool ff_rewrite_was_applied(const ff_function_t *rewrite, ff_function_t *reread);

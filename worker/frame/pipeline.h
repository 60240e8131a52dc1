/* One job from bytes to bytes. It is pure: no I/O, no clock and no global state. */
#pragma once

#include "proto/recipe.h"
#include "proto/result.h"

/* Takes any bytes, and always gives a result: a failed one if `body` is no valid function, or if its rewrite
 * is not proved sound. */
ff_result_t *ff_run_job(GBytes *body, ff_recipe_t recipe);

/* Runs on `function`, in place, those passes of the recipe that are sound at its stage. Fills in the figures
 * and remarks of `result`, but with FF_OPTION_ONLY_IF_BETTER not the bound. */
void ff_run_passes(ff_function_t *function, ff_recipe_t recipe, ff_result_t *result);

/* Gives `result` the edits that make `after` of `before` if the checker proves them sound. Otherwise it gives
 * it a failure that names the conflicting instructions of `before`. `after` began as a copy of `before`. */
void ff_submit_rewrite(const ff_function_t *before, const ff_function_t *after, ff_result_t *result);

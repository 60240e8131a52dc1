#pragma once

#include "proto/function.h"
#include "tests/oracle/random.h"

/* Makes one change to the arrays. Most results pass validation, and few make sense as programs. Runs stay
 * within their pools, so the function can always be encoded. */
void ff_mutate_function(ff_function_t *function, ff_random_t *random);

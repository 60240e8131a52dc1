/* Parts a device step into its front end and the job of each unit. */
#pragma once

#include "compiler/launcher/steps.h"
#include "worker/compile/compiler.h"

/* The step, changed to write unoptimised bitcode to `output`. The caller frees both lists. */
GStrv ff_front_end_command(const ff_step_t *step, const char *output);

/* The options that act after the front end, and so belong in a unit's key. Fails, with FF_PASS_THROUGH, on
 * one that is known neither to end with the front end nor to be fit for a worker. If the step loads our
 * plugin, the compiler gets it. */
GStrv ff_back_end_options(const ff_step_t *step, ff_compiler_t *compiler, GError **error);

/* The compile jobs of tuning. A candidate's options are LLVM's, with a space between them. */
#pragma once

#include "compiler/tuning/unit.h"

/* The module after the optimiser, as text. */
ff_trial_t ff_trial_to_optimise(const ff_tuned_unit_t *unit, const char *options);

/* The figures of worker/compile/assembly.h. */
ff_trial_t ff_trial_to_measure(const ff_tuned_unit_t *unit, GBytes *optimised, const char *options);

/* The object, under LLVM's machine verifier. `assembly` is put outside any function. */
ff_trial_t ff_trial_to_finish(const ff_tuned_unit_t *unit, GBytes *optimised, const char *options,
                              const char *assembly);

void ff_trial_clear(ff_trial_t *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_trial_t, ff_trial_clear)

/* What the user says about tuning: the variables, and the file of rules. See docs/tuning.md. */
#pragma once

#include "compiler/tuning/tuning.h"

/* Reads FRAMEFOLD_TUNE_EFFORT, FRAMEFOLD_TUNE_MORE_ACCESSES and the file that FRAMEFOLD_TUNE_RULES names. */
ff_tuning_t *ff_tuning_settings_read(GError **error);

void ff_tuning_settings_free(ff_tuning_t *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_tuning_t, ff_tuning_settings_free)

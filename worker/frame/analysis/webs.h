/* A *web* is a set of saves and restores of one slot that hand values to one another. Different webs of a
 * slot have nothing in common but its name, so each can be placed on its own. */
#pragma once

#include "worker/frame/analysis/lives.h"

/* Replaces each member of `lives`, which has no conflicts yet, by its webs. Leaves `lives` as it is if there
 * would be more than `most`. */
void ff_split_into_webs(const ff_job_t *job, const ff_spills_t *spills, size_t most, ff_lives_t *lives);

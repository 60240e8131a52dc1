/* Taking objects out of the frame. */
#pragma once

#include "worker/frame/analysis/spills.h"

/* Debug instructions lose their location if it is an object that is marked FF_OBJECT_REMOVED. */
void ff_forget_removed_objects(ff_job_t *job);

void ff_remove_unused_slots(ff_job_t *job, const ff_spills_t *spills);

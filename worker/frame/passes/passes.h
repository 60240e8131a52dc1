/* The passes. Each changes job->function in place; docs/passes.md describes them. */
#pragma once

#include "worker/frame/analysis/job.h"

void ff_allocate_locals(ff_job_t *job);
void ff_color_stack(ff_job_t *job);
void ff_join_subranges(ff_job_t *job);
void ff_color_slots(ff_job_t *job);
void ff_lower_sgpr_spills(ff_job_t *job);

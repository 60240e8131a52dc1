/* The passes; docs/passes.md describes them. Each changes job->function in place, and keeps the blocks and
 * their edges. proto/splice.h inserts and removes instructions, and job->arena lasts for the job. A pass says
 * what it leaves alone with ff_result_remark(). The pipeline measures what it saves. */
#pragma once

#include "worker/frame/analysis/job.h"

void ff_allocate_locals(ff_job_t *job);
void ff_color_stack(ff_job_t *job);
void ff_join_subranges(ff_job_t *job);
void ff_color_slots(ff_job_t *job);
void ff_lower_sgpr_spills(ff_job_t *job);

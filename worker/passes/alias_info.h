/* A scheduler takes accesses to different objects, or of different types or scopes, not to alias, and
 * reorders them. Once objects share bytes that is false, so the memory operands must stop saying it. */
#pragma once

#include "worker/analysis/bits.h"
#include "worker/analysis/job.h"

/* Every private or flat memory operand that may reach one of the `shared` objects loses its metadata and its
 * IR pointer. One that names an object goes on naming it. */
void ff_weaken_alias_info(ff_job_t *job, ff_bits_t shared);

/* What stack colouring and local stack allocation have in common, and the latter's second half. */
#pragma once

#include "worker/analysis/lives.h"

/* markers.c */
void ff_remove_markers(ff_job_t *job);

/* alias_info.c. A scheduler takes accesses to different objects, or of different types or scopes, not to
 * alias, and reorders them. Once objects share bytes that is false. So every private or flat memory operand
 * that may reach one of the `shared` objects loses its metadata and its IR pointer. One that names an object
 * goes on naming it only if that is the sole object at those bytes, which a fixed one is not. */
void ff_weaken_alias_info(ff_job_t *job, ff_bits_t shared);

/* bases.c. Scratch accesses to the `placed` objects that are beyond the reach of an immediate come to share
 * base registers. `lowest` is the one of them with the lowest offset. */
void ff_share_base_registers(ff_job_t *job, ff_bits_t placed, uint32_t lowest);

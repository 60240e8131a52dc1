/* Which instructions may touch the bytes of some chosen objects. */
#pragma once

#include "worker/analysis/bits.h"
#include "worker/analysis/job.h"

/* The set of instructions whose address may point into one of `objects`.
 *
 * Addresses are followed through virtual registers. Once one *escapes*, to memory, a physical register or an
 * instruction that we do not know, whatever comes from such a place may be that address. */
ff_bits_t ff_instructions_reaching(const ff_job_t *job, ff_bits_t objects);

/* What becomes of the address of each frame object.
 *
 * Addresses are followed through virtual registers. Once one *escapes*, to memory, a physical register or an
 * instruction that we do not know, whatever comes from such a place may be that address. */
#pragma once

#include "worker/frame/analysis/bits.h"
#include "worker/frame/analysis/job.h"

typedef struct {
    bool is_named; /* by more than markers and debug instructions */
    bool escapes;
    bool is_observed; /* stored, returned or compared with another, so it must be the object's own */
    bool is_read;
    bool is_volatile;
    /* The earliest place at which a register may hold it; UINT64_MAX if none does. */
    uint64_t first_held;
} ff_address_t;

typedef struct {
    ff_address_t *of;           /* each object */
    ff_groups_t accessed;       /* for each instruction, the objects that it may access without an escape */
    ff_bits_t accesses_escaped; /* the instructions that may access any object that escapes */
} ff_addresses_t;

ff_addresses_t ff_follow_addresses(const ff_job_t *job);

/* Orders instructions so that one comes after all that dominate it. */
static inline uint64_t ff_place_of(const ff_job_t *job, uint32_t block, uint32_t instruction) {
    return (uint64_t)job->cfg.rank[block] << 32 | instruction;
}

/* The steps of stack colouring and of local stack allocation. */
#pragma once

#include "proto/splice.h"
#include "worker/frame/analysis/lives.h"
#include "worker/frame/passes/packer.h"

/* markers.c. Removing a marker from a bundle could bind the rest of it to the instruction before. */
bool ff_has_bundled_marker(const ff_job_t *job);

/* markers.c: removes the lifetime markers, and the objects that nothing else names. */
void ff_remove_markers(ff_job_t *job, const ff_lives_t *lives);

/* alias_info.c. A scheduler takes accesses with different pointers, types or scopes not to alias, and
 * reorders them. Once objects share bytes that is false. So every private or flat memory operand that may
 * reach one of the `shared` objects loses its metadata and its IR pointer. No instruction has come or gone
 * since `addresses` was found. */
void ff_weaken_alias_info(ff_job_t *job, const ff_addresses_t *addresses, ff_bits_t shared);

/* alias_info.c: makes the memory operand say only how it is aligned. */
void ff_drop_pointer(ff_access_t *access);

/* hosts.c. LLVM takes two frame objects never to overlap. So members that do become one object: the lowest of
 * them, their *host*. */
typedef struct {
    uint32_t *host_of;  /* each object that is a member; FF_NONE for the others */
    int64_t *offset_of; /* each member's object, within its host */
    ff_object_t *grown; /* for each object that is a host: its new size and alignment */
    ff_bits_t shared;   /* objects whose host holds another too */
} ff_hosts_t;

/* With `is_placed`, the hosts are to get the packing's offsets. Otherwise LLVM will place and align each. */
ff_hosts_t ff_find_hosts(const ff_job_t *job, const ff_lives_t *lives, const ff_placement_t *placements,
                         bool is_placed);

/* An object with a reference that cannot be given its offset in its host, or FF_NONE. */
uint32_t ff_unmovable_object(const ff_job_t *job, const ff_hosts_t *hosts);

void ff_move_into_hosts(ff_job_t *job, const ff_hosts_t *hosts);

/* llvm_coloring.c: whether LLVM's own stack colouring is unsound, or surely ends larger than `hosts`. */
bool ff_beats_llvm(const ff_job_t *job, const ff_lives_t *lives, const ff_hosts_t *hosts);

/* address_code.c: the object that a load or store names as its address, or FF_NONE. A stored value is none.
 */
uint32_t ff_addressed_object(const ff_job_t *job, uint32_t index);

/* address_code.c: the largest immediate offset that such an access takes. */
int64_t ff_reach(const ff_job_t *job, ff_scratch_form_t form);

/* Where new instructions go. Those that set a scalar register clobber scc. */
typedef struct {
    ff_splice_t *splice;
    uint32_t block;
    uint32_t position;
} ff_insertion_t;

/* address_code.c: sets a new register to the object's address plus `distance`, and returns a use of it. */
ff_operand_t ff_emit_address(ff_job_t *job, ff_insertion_t at, ff_bank_t bank, uint32_t object,
                             int64_t distance);

/* bases.c. Scratch accesses to the members, which have their offsets, come to share base registers where they
 * are beyond the reach of an immediate. `lowest` is the object with the lowest offset. */
void ff_share_base_registers(ff_job_t *job, const ff_lives_t *lives, uint32_t lowest);

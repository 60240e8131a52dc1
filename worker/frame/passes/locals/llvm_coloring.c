/* Works out what LLVM's own stack colouring will do, so that we change nothing that buys nothing: any change
 * to addresses and alias information moves the schedule, and with it the spills, for better or worse. */
#include "worker/frame/passes/coloring.h"
#include "worker/frame/passes/locals/locals.h"

enum {
    DWORD = 4,
};

static bool is_sound(const ff_job_t *job, const ff_lives_t *lives, const ff_coloring_t *coloring) {
    ff_bit_matrix_t members_of = ff_bit_matrix_new(job->arena, coloring->count, lives->count);
    for (uint32_t member = 0; member < lives->count; member++) {
        ff_bits_t same_color = ff_row(members_of, coloring->color_of[member]);
        if (ff_bits_overlap(same_color, ff_row(lives->conflicts, member)))
            return false;
        ff_bits_add(same_color, member);
    }
    return true;
}

/* What lies below the locals is not known yet, so the hosts may need any padding up to their alignment. */
static uint64_t most_bytes_of(const ff_job_t *job, const ff_hosts_t *hosts) {
    int64_t bytes = 0;
    uint32_t alignment = DWORD;
    for (uint32_t object = 0; object < FF_COUNT(job->function->objects); object++) {
        if (hosts->host_of[object] != object)
            continue;
        bytes = ff_align_up(bytes, hosts->grown[object].alignment) + hosts->grown[object].size;
        alignment = MAX(alignment, hosts->grown[object].alignment);
    }
    return (uint64_t)ff_align_up(bytes, DWORD) + alignment - DWORD;
}

bool ff_beats_llvm(const ff_job_t *job, const ff_lives_t *lives, const ff_hosts_t *hosts) {
    ff_lives_t in_llvm = ff_local_lives_in_llvm(job, lives);
    ff_coloring_t coloring = ff_color_in_order(job, &in_llvm, ff_members_by_size(job, lives));
    uint64_t least_bytes = coloring.bytes;
    FF_EACH_BIT (object, in_llvm.unused)
        least_bytes += (uint64_t)job->function->objects[object].size;
    return most_bytes_of(job, hosts) < least_bytes || !is_sound(job, lives, &coloring);
}

#include "worker/check/occupancy.h"

ff_occupancy_t ff_occupancy_new(const ff_extent_t *extents) {
    size_t leaves = (size_t)1 << g_bit_storage(FF_COUNT(extents));
    return (ff_occupancy_t){extents, leaves, g_new0(int64_t, 2 * leaves)};
}

void ff_occupancy_clear(ff_occupancy_t *occupancy) {
    g_free(occupancy->ends);
}

void ff_occupancy_set(ff_occupancy_t *occupancy, uint32_t extent, bool is_member) {
    int64_t end = is_member ? occupancy->extents[extent].end : 0;
    for (size_t node = occupancy->leaves + extent; node && occupancy->ends[node] != end; node /= 2) {
        occupancy->ends[node] = end;
        end = MAX(end, occupancy->ends[node ^ 1]);
    }
}

/* The first member under `node` that ends above `start`. There is one. */
static uint32_t descend(const ff_occupancy_t *occupancy, size_t node, int64_t start) {
    while (node < occupancy->leaves)
        node = 2 * node + (occupancy->ends[2 * node] <= start);
    return (uint32_t)(node - occupancy->leaves);
}

/* The siblings on the way to the root cover all other extents. In each, only the first member that ends late
 * enough matters: the others start no earlier. */
uint32_t ff_occupancy_rival(const ff_occupancy_t *occupancy, uint32_t extent) {
    ff_extent_t own = occupancy->extents[extent];
    bool may_start_later = true;
    for (size_t node = occupancy->leaves + extent; node > 1; node /= 2) {
        bool sibling_is_later = node % 2 == 0;
        if (occupancy->ends[node ^ 1] <= own.start || (sibling_is_later && !may_start_later))
            continue;
        uint32_t other = descend(occupancy, node ^ 1, own.start);
        if (occupancy->extents[other].start < own.end)
            return other;
        may_start_later = false;
    }
    return FF_NONE;
}

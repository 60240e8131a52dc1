#include "worker/frame/analysis/groups.h"

ff_groups_t ff_group(ff_arena_t *arena, ff_keyed_t *entries, uint32_t key_count) {
    ff_groups_t groups = {FF_NEW(arena, ff_range_t, key_count), FF_NEW(arena, uint32_t, arrlenu(entries))};
    FF_EACH (entry, entries)
        groups.of[entry->key].count++;
    uint32_t first = 0;
    for (uint32_t key = 0; key < key_count; key++) {
        uint32_t count = groups.of[key].count;
        groups.of[key] = (ff_range_t){first, 0};
        first += count;
    }
    FF_EACH (entry, entries) {
        ff_range_t *group = &groups.of[entry->key];
        groups.values[group->first + group->count++] = entry->value;
    }
    arrfree(entries);
    return groups;
}

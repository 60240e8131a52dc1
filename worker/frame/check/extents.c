#include "worker/frame/check/extents.h"

int ff_check_compare_extents(const void *a, const void *b) {
    const ff_extent_t *x = a;
    const ff_extent_t *y = b;
    if (x->start != y->start)
        return FF_COMPARE(x->start, y->start);
    if (x->end != y->end)
        return FF_COMPARE(x->end, y->end);
    return x->alignment != y->alignment ? FF_COMPARE(x->alignment, y->alignment)
                                        : FF_COMPARE(x->object, y->object);
}

uint32_t ff_check_find_extent(const ff_extent_t *extents, ff_extent_t key) {
    uint32_t low = 0;
    for (uint32_t high = FF_COUNT(extents); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ff_check_compare_extents(&extents[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ff_extent_t *ff_check_extents(const ff_function_t *function) {
    ff_extent_t *extents = NULL;
    for (uint32_t i = 0; i < FF_COUNT(function->objects); i++) {
        const ff_object_t *object = &function->objects[i];
        int64_t start = ff_check_position(function, i);
        if (!(object->flags & FF_OBJECT_REMOVED))
            arrput(extents, ((ff_extent_t){start, start + object->size, object->alignment, i}));
    }
    FF_SORT(extents, ff_check_compare_extents);
    return extents;
}

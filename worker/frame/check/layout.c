/* Objects that the rewrite has placed: their offsets are legal, and no two of them overlap. */
#include "worker/frame/check/checker.h"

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

/* Where the objects end that were in the frame, or in the local block, already. */
static int64_t floor_of(const ff_function_t *before, uint32_t space) {
    int64_t floor = 0;
    FF_EACH (object, before->objects)
        if (ff_check_is_placed(object) && (object->flags & space))
            floor = MAX(floor, object->offset + object->size);
    return floor;
}

static const char *fault_of_place(const ff_function_t *after, const ff_object_t *object, int64_t floor) {
    bool is_fixed = object->flags & FF_OBJECT_FIXED;
    if (object->type != FF_OBJECT_LOCAL || (object->flags & (FF_OBJECT_IMMUTABLE | FF_OBJECT_PINNED)) ||
        (is_fixed && !(object->flags & FF_OBJECT_ALIASED)))
        return "is not a mutable local that IR pointers may alias";
    if (object->offset < floor)
        return floor ? "lies below the end of the objects that were placed already" : "has a negative offset";
    if (object->offset + object->size > (int64_t)UINT32_MAX + 1)
        return "ends beyond what 32 bits can address";
    if (object->offset % MAX(object->alignment, 1))
        return "is misaligned";
    if (is_fixed && object->alignment > FF_CHECK_STACK_ALIGNMENT &&
        !(after->properties.flags & FF_FUNCTION_ENTRY))
        return "needs more alignment than the incoming stack pointer has";
    return NULL;
}

bool ff_check_layout(ff_checker_t *checker) {
    const ff_function_t *after = checker->after.function;
    int64_t frame_floor = floor_of(checker->before.function, FF_OBJECT_FIXED);
    int64_t block_floor = floor_of(checker->before.function, FF_OBJECT_LOCAL_OFFSET);
    const ff_extent_t *highest = NULL;
    FF_EACH (extent, checker->extents) {
        const ff_object_t *object = &after->objects[extent->object];
        if (checker->storages[extent->object].is_kept || !ff_check_is_placed(object))
            continue;
        const char *fault =
            fault_of_place(after, object, object->flags & FF_OBJECT_FIXED ? frame_floor : block_floor);
        if (fault)
            return ff_check_unsound(checker, FF_NOWHERE, FF_NOWHERE, "%s%u was given a place, but %s",
                                    FF_OBJECT_NAME(object), fault);
        if (highest && object->size && extent->start < highest->end)
            return ff_check_unsound(checker, FF_NOWHERE, FF_NOWHERE,
                                    "%s%u overlaps %s%u, and LLVM takes two frame objects for disjoint",
                                    FF_OBJECT_NAME(object), FF_OBJECT_NAME(&after->objects[highest->object]));
        if (!highest || extent->end > highest->end)
            highest = extent;
    }
    return true;
}

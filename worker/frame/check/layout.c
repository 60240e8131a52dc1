/* Objects that the rewrite has placed: their offsets are legal, and no two of them overlap. */
#include "worker/frame/check/checker.h"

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

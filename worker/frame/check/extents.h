/* Where objects lie. The frame, the local block and each loose object are separate *spaces*. */
#pragma once

#include "proto/function.h"

/* Whether it lies in the frame or the local block. LLVM gives variable-sized objects a meaningless offset. */
static inline bool ff_check_is_placed(const ff_object_t *object) {
    return (object->flags & (FF_OBJECT_FIXED | FF_OBJECT_LOCAL_OFFSET)) &&
           !(object->flags & FF_OBJECT_REMOVED) && object->type != FF_OBJECT_VARIABLE_SIZED &&
           object->stack_id == FF_STACK_DEFAULT;
}

static inline int64_t ff_check_offset_in_space(const ff_object_t *object) {
    return ff_check_is_placed(object) ? object->offset : 0;
}

/* A *position* is a byte of a space. Spaces lie far apart on one line, so that positions in two of them never
 * meet, whatever offset or size is added. No position is 0. */
static inline int64_t ff_check_position(const ff_function_t *function, uint32_t index) {
    const ff_object_t *object = &function->objects[index];
    int64_t space = (int64_t)index + 3;
    if (ff_check_is_placed(object))
        space = object->flags & FF_OBJECT_FIXED ? 1 : 2;
    return (space << 40) + ff_check_offset_in_space(object);
}

/* The bytes of an object. */
typedef struct {
    int64_t start;
    int64_t end;
    uint32_t alignment;
    uint32_t object;
} ff_extent_t;

/* For FF_SORT: by each field in turn. */
int ff_check_compare_extents(const void *a, const void *b);

/* The first of the sorted extents that is not less than `key`; their count if there is none. */
uint32_t ff_check_find_extent(const ff_extent_t *extents, ff_extent_t key);

/* An stb_ds array of all objects that are in the frame, sorted. */
ff_extent_t *ff_check_extents(const ff_function_t *function);

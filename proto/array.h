/* Growable arrays are stb_ds arrays: a plain pointer, NULL when empty, grown with arrput(). */
#pragma once

#include <stb/stb_ds.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The index that names nothing. */
#define FF_NONE UINT32_MAX

/* A run of elements in one of a function's arrays. */
typedef struct {
    uint32_t first;
    uint32_t count;
} ff_range_t;

#define FF_COUNT(array) ((uint32_t)arrlenu(array))

/* Appends `count` elements, which must not lie in `array`. */
#define FF_APPEND(array, elements, count)                                                                    \
    ((count) ? (void)memcpy(arraddnptr(array, count), elements, (count) * sizeof *(array)) : (void)0)
#define FF_APPEND_ALL(array, other) FF_APPEND(array, other, arrlenu(other))

/* Not stable: a comparison must break every tie, or results would depend on the C library. */
#define FF_SORT(array, compare) ((array) ? qsort(array, arrlenu(array), sizeof *(array), compare) : (void)0)
#define FF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Both loops declare `element` as a pointer. The array must not grow meanwhile. */
#define FF_EACH(element, array) FF_EACH_IN (element, array, ((ff_range_t){0, FF_COUNT(array)}))
#define FF_EACH_IN(element, array, range)                                                                    \
    for (__typeof__ (&*(array))(element) = (range).count ? (array) + (range).first : NULL,                   \
                    element##_end = (element) ? (element) + (range).count : NULL;                            \
         (element) != element##_end; (element)++)

static inline uint32_t ff_range_end(ff_range_t range) {
    return range.first + range.count;
}

/* Why a key was not in the store. docs/frames.md says when each applies. */
#pragma once

/* The numbers go over the wire, so new ones come last. */
typedef enum {
    FF_MISS_NONE,
    FF_MISS_NEW_FUNCTION,
    FF_MISS_CHANGED_BODY,
    FF_MISS_OTHER_OPTIONS,
    FF_MISS_OTHER_VERSION,
    FF_MISS_EVICTED,
    FF_MISS_DAMAGED,
    FF_MISS_COUNT,
} ff_miss_t;

/* Such as "changed-body". NULL for FF_MISS_NONE. */
const char *ff_miss_name(ff_miss_t miss);

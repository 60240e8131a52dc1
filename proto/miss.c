#include "proto/miss.h"

const char *ff_miss_name(ff_miss_t miss) {
    static const char *const names[FF_MISS_COUNT] = {
        [FF_MISS_NEW_FUNCTION] = "new-function",
        [FF_MISS_CHANGED_BODY] = "changed-body",
        [FF_MISS_OTHER_OPTIONS] = "other-options",
        [FF_MISS_OTHER_VERSION] = "other-version",
        [FF_MISS_EVICTED] = "evicted",
        [FF_MISS_DAMAGED] = "damaged",
    };
    return names[miss];
}

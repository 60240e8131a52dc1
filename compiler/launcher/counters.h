/* What the launcher has done, counted in a small file beside the store. It needs only libc, so that a command
 * that is passed through pays for no library. */
#pragma once

#include <stdint.h>

/* The file holds them in this order, so new ones come last. */
typedef enum {
    FF_COUNTER_SERVED,
    FF_COUNTER_HITS,
    FF_COUNTER_MISSES,
    FF_COUNTER_NO_DEVICE_CODE, /* from here on, each is a reason to pass a command through */
    FF_COUNTER_NO_OBJECT,
    FF_COUNTER_LINKED_AS_IR,
    FF_COUNTER_UNKNOWN_DRIVER,
    FF_COUNTER_UNKNOWN_OPTION,
    FF_COUNTER_MESSAGE,
    FF_COUNTER_FAULT,
    FF_COUNTER_COUNT,
} ff_counter_t;

enum {
    FF_REASON_STATUS = 64, /* `framefold cc` ends with this plus a reason, to have a command passed through */
};

typedef struct {
    const char *name; /* in JSON */
    const char *words;
} ff_counter_info_t;

extern const ff_counter_info_t ff_counters[FF_COUNTER_COUNT];

/* In the store that the environment names. A count that cannot be written is lost. */
void ff_counter_add(ff_counter_t counter, uint64_t amount);

/* Zeros if there is no such file. */
void ff_counters_read(const char *store, uint64_t counts[FF_COUNTER_COUNT]);

/* What the key of a connection allows. */
#pragma once

#include <stdbool.h>

/* There is one for each key, and it outlives the dispatcher: the same address means the same key. */
typedef struct {
    bool as_client;
    bool as_worker;
    const char *name; /* of the key, for the log; NULL where the broker asks for no key */
} ff_admission_t;

/* That of every connection to a broker without key lists. */
extern const ff_admission_t ff_admission_open;

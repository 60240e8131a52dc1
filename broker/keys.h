/* CURVE keys, and the files that hold them. */
#pragma once

/* What a client or worker needs for a broker that has key lists. Both are NULL for one that has none. */
typedef struct {
    const char *key;        /* the file with our own secret key */
    const char *broker_key; /* the file with the broker's public key */
} ff_key_files_t;

/* FRAMEFOLD_KEY and FRAMEFOLD_BROKER_KEY. An empty variable counts as unset. */
ff_key_files_t ff_key_files_from_environment(void);

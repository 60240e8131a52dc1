/* What a broker counts, and how it tells a client. docs/fleet.md describes the figures. */
#pragma once

#include "proto/error.h"
#include "proto/miss.h"

#include <stdint.h>

enum {
    FF_RECENT_BEATS = 10, /* over which throughput is averaged */
};

/* Since the broker started. */
typedef struct {
    uint64_t requests;
    uint64_t hits;
    uint64_t misses[FF_MISS_COUNT];
    uint64_t computed;
    uint64_t failed; /* of those computed */
    uint64_t requeued;
    uint64_t abandoned;
    uint64_t workers_lost;
    uint64_t peers_refused;
    uint64_t beats;
    uint64_t computed_at[FF_RECENT_BEATS]; /* `computed` at each recent beat, by its number */
} ff_tally_t;

/* Now. */
typedef struct {
    uint64_t workers;
    uint64_t clients;
    uint64_t queued;
    uint64_t running;
} ff_load_t;

void ff_tally_beat(ff_tally_t *tally);

/* A Status of wire.proto. */
GBytes *ff_status_encode(const ff_tally_t *tally, ff_load_t load, uint32_t heartbeat_ms);

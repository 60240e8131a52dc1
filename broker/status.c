#include "broker/status.h"

#include "proto/arena.h"
#include "proto/wire.pb-c.h"

void ff_tally_beat(ff_tally_t *tally) {
    tally->computed_at[++tally->beats % FF_RECENT_BEATS] = tally->computed;
}

/* The beat that is under way counts as a whole one. */
static double computed_per_beat(const ff_tally_t *tally) {
    uint64_t span = MIN(tally->beats + 1, FF_RECENT_BEATS);
    uint64_t earlier = tally->computed_at[(tally->beats + 1 - span) % FF_RECENT_BEATS];
    return (double)(tally->computed - earlier) / (double)span;
}

GBytes *ff_status_encode(const ff_tally_t *tally, ff_load_t load, uint32_t heartbeat_ms) {
    Framefold__Status status = FRAMEFOLD__STATUS__INIT;
    status.workers = load.workers;
    status.clients = load.clients;
    status.queued = load.queued;
    status.running = load.running;
    status.uptime_seconds = tally->beats * heartbeat_ms / 1000;
    status.jobs_per_second = computed_per_beat(tally) * 1000 / heartbeat_ms;
    status.requests = tally->requests;
    status.hits = tally->hits;
    status.n_misses = FF_MISS_COUNT;
    status.misses = (uint64_t *)tally->misses;
    status.computed = tally->computed;
    status.failed = tally->failed;
    status.requeued = tally->requeued;
    status.abandoned = tally->abandoned;
    status.workers_lost = tally->workers_lost;
    status.peers_refused = tally->peers_refused;
    return ff_message_pack(&status.base);
}

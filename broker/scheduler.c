/* The clients' side of the scheduler. schedule.h shows the whole. */
#include "broker/request.h"
#include "broker/schedule.h"

#include <string.h>

enum {
    /* Once clients have waited for a worker in vain, those that follow are told at once, for this long. */
    FAMINE_BEATS = 30,
};

ff_scheduler_t *ff_scheduler_new(ff_store_t *store, ff_tally_t *tally, uint32_t lease_beats) {
    ff_scheduler_t *scheduler = g_new(ff_scheduler_t, 1);
    *scheduler = (ff_scheduler_t){
        .store = store,
        .tally = tally,
        .lease_beats = lease_beats,
        .clients = g_ptr_array_new(),
        .workers = g_ptr_array_new(),
        .jobs = g_hash_table_new(ff_digest_hash, ff_digest_equal),
        .ready = g_sequence_new(NULL),
        .abandoned = g_hash_table_new_full(ff_digest_hash, ff_digest_equal, g_free, NULL),
    };
    return scheduler;
}

void ff_scheduler_destroy(ff_scheduler_t *scheduler) {
    g_assert(g_hash_table_size(scheduler->jobs) == 0 && scheduler->held_bytes == 0);
    g_ptr_array_unref(scheduler->clients);
    g_ptr_array_unref(scheduler->workers);
    g_hash_table_unref(scheduler->jobs);
    g_sequence_free(scheduler->ready);
    g_hash_table_unref(scheduler->abandoned);
    g_free(scheduler);
}

void ff_scheduler_join(ff_scheduler_t *scheduler, ff_peer_t *peer) {
    peer->open = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    peer->backlog = g_sequence_new(NULL);
    peer->turn = scheduler->turn;
    g_ptr_array_add(peer->is_worker ? scheduler->workers : scheduler->clients, peer);
    if (peer->is_worker)
        scheduler->starved_beats = 0;
}

void ff_scheduler_leave(ff_scheduler_t *scheduler, ff_peer_t *peer, bool good_order) {
    if (peer->is_worker) {
        ff_leases_revoke(scheduler, peer, !good_order);
    } else {
        g_autoptr(GList) waiters = g_hash_table_get_values(peer->open);
        for (GList *node = waiters; node; node = node->next)
            ff_jobs_withdraw(scheduler, node->data);
    }
    g_hash_table_unref(g_steal_pointer(&peer->open));
    g_sequence_free(g_steal_pointer(&peer->backlog));
    g_ptr_array_remove(peer->is_worker ? scheduler->workers : scheduler->clients, peer);
}

/* False, with the reason in the waiter, if the store does not have the result. */
static bool answer_from_store(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    g_autoptr(GBytes) stored = ff_store_get(scheduler->store, &waiter->fingerprints.key);
    if (!stored) {
        waiter->miss = ff_store_explain_miss(scheduler->store, &waiter->fingerprints);
        scheduler->tally->misses[waiter->miss]++;
        return false;
    }
    ff_jobs_answer(waiter->client, waiter->id, FF_OUTCOME_HIT, FF_MISS_NONE, stored);
    ff_store_remember(scheduler->store, &waiter->fingerprints);
    scheduler->tally->hits++;
    return true;
}

static void ask_one(ff_scheduler_t *scheduler, ff_peer_t *client, const Framefold__Request *asked) {
    ff_waiter_t waiter = {
        .id = asked->id,
        .client = client,
        .fingerprints = {.body = asked->body, .identity = asked->identity, .version = FF_ALGORITHM_VERSION},
        .bytes = asked->bytes};
    memcpy(waiter.fingerprints.key.bytes, asked->key.data, FF_DIGEST_SIZE);
    bool use_store = scheduler->store && asked->mode != FF_MODE_NO_CACHE;
    scheduler->tally->requests++;
    if (use_store && answer_from_store(scheduler, &waiter))
        return;
    if (asked->mode == FF_MODE_LOOKUP) {
        ff_jobs_answer(client, asked->id, FF_OUTCOME_MISS, waiter.miss, NULL);
    } else if (g_hash_table_contains(scheduler->abandoned, &waiter.fingerprints.key)) {
        g_autoptr(GBytes) failure = ff_leases_abandoned_result();
        ff_jobs_answer(client, asked->id, FF_OUTCOME_COMPUTED, waiter.miss, failure);
    } else if (scheduler->starved_beats >= FF_STARVED_BEATS) {
        ff_jobs_answer(client, asked->id, FF_OUTCOME_NO_WORKER, waiter.miss, NULL);
    } else {
        ff_jobs_add_waiter(scheduler, waiter)->keep |= use_store;
    }
}

bool ff_scheduler_ask(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *ask, GError **error) {
    if (g_hash_table_size(client->open) + ask->header.n_requests > client->credit)
        return FF_FAIL(error, FF_ERROR_INPUT, "has more than %u requests open", client->credit);
    for (size_t i = 0; i < ask->header.n_requests; i++) {
        if (g_hash_table_contains(client->open, &ask->header.requests[i]->id))
            return FF_FAIL(error, FF_ERROR_INPUT, "gave two open requests the same id");
        ask_one(scheduler, client, ask->header.requests[i]);
    }
    return true;
}

bool ff_scheduler_body(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *body,
                       GError **error) {
    ff_waiter_t *waiter = g_hash_table_lookup(client->open, &body->header.id);
    if (!waiter)
        return true; /* it was answered while the body was on its way */
    if (!ff_jobs_awaits_body(waiter))
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a body that was not asked for");

    /* Taking the client's word for the key would let it store one function's result as another's. */
    ff_shared_job_t *job = waiter->job;
    ff_recipe_t recipe = ff_recipe_from_message(body->header.recipe);
    ff_digest_t digest = ff_digest_of(body->payload);
    ff_digest_t key = ff_key(&digest, recipe);
    if (recipe.algorithm_version != FF_ALGORITHM_VERSION || !ff_digest_equal(&key, &job->key)) {
        ff_jobs_answer(client, waiter->id, FF_OUTCOME_WRONG_BODY, waiter->miss, NULL);
        ff_jobs_withdraw(scheduler, waiter);
        return true;
    }
    job->recipe = recipe;
    job->body = g_bytes_ref(body->payload);
    ff_jobs_set_bytes(scheduler, job, g_bytes_get_size(job->body));
    ff_jobs_move(scheduler, job, FF_JOB_READY);
    return true;
}

static void turn_away(ff_scheduler_t *scheduler, ff_peer_t *client) {
    g_autoptr(GList) waiters = g_hash_table_get_values(client->open);
    for (GList *node = waiters; node; node = node->next) {
        ff_waiter_t *waiter = node->data;
        ff_jobs_answer(client, waiter->id, FF_OUTCOME_NO_WORKER, waiter->miss, NULL);
        ff_jobs_withdraw(scheduler, waiter);
    }
}

static void watch_for_famine(ff_scheduler_t *scheduler) {
    if (ff_leases_capacity(scheduler) > 0 || scheduler->starved_beats == FF_STARVED_BEATS + FAMINE_BEATS)
        scheduler->starved_beats = 0;
    else if (scheduler->starved_beats > 0 || g_hash_table_size(scheduler->jobs) > 0)
        scheduler->starved_beats++;
    for (guint i = 0; scheduler->starved_beats == FF_STARVED_BEATS && i < scheduler->clients->len; i++)
        turn_away(scheduler, scheduler->clients->pdata[i]);
}

void ff_scheduler_beat(ff_scheduler_t *scheduler) {
    ff_leases_age(scheduler);
    ff_fetches_age(scheduler);
    watch_for_famine(scheduler);
}

void ff_scheduler_advance(ff_scheduler_t *scheduler) {
    ff_leases_grant(scheduler);
    ff_fetch_bodies(scheduler);
}

ff_load_t ff_scheduler_load(const ff_scheduler_t *scheduler) {
    return (ff_load_t){
        .workers = scheduler->workers->len,
        .clients = scheduler->clients->len,
        .queued = g_hash_table_size(scheduler->jobs) - scheduler->counts[FF_JOB_LEASED],
        .running = scheduler->counts[FF_JOB_LEASED],
    };
}

/* The clients' side of the scheduler. schedule.h shows the whole. */
#include "broker/scheduler.h"

#include "broker/schedule.h"
#include "proto/limits.h"

#include <string.h>

ff_scheduler_t *ff_scheduler_new(ff_store_t *store, ff_tally_t *tally, uint32_t lease_beats) {
    ff_scheduler_t *scheduler = g_new(ff_scheduler_t, 1);
    *scheduler = (ff_scheduler_t){
        .store = store,
        .tally = tally,
        .lease_beats = lease_beats,
        .clients = g_ptr_array_new(),
        .workers = g_ptr_array_new(),
        .pools = ff_pools_new(),
        .jobs = g_hash_table_new(ff_digest_hash, ff_digest_equal),
        .abandoned = g_hash_table_new_full(ff_digest_hash, ff_digest_equal, g_free, NULL),
    };
    return scheduler;
}

void ff_scheduler_destroy(ff_scheduler_t *scheduler) {
    g_assert(g_hash_table_size(scheduler->jobs) == 0 && scheduler->held_bytes == 0 &&
             scheduler->running == 0);
    g_ptr_array_unref(scheduler->clients);
    g_ptr_array_unref(scheduler->workers);
    g_hash_table_unref(scheduler->pools);
    g_hash_table_unref(scheduler->jobs);
    g_hash_table_unref(scheduler->abandoned);
    g_free(scheduler);
}

void ff_scheduler_join(ff_scheduler_t *scheduler, ff_peer_t *peer, const ff_message_t *hello) {
    peer->open = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_ptr_array_add(peer->is_worker ? scheduler->workers : scheduler->clients, peer);
    if (peer->is_worker) {
        peer->inputs = g_hash_table_new(NULL, NULL);
        scheduler->credit += peer->credit;
        ff_pools_join(scheduler, peer, hello);
        return;
    }
    peer->inputs = g_hash_table_new(ff_digest_hash, ff_digest_equal);
    peer->is_patient = hello->header.patient || peer->version == 1;
    peer->algorithm_version = hello->header.algorithm_version;
    for (size_t i = 0; i < G_N_ELEMENTS(peer->backlogs); i++)
        peer->backlogs[i].wanted = g_sequence_new(NULL);
}

void ff_scheduler_leave(ff_scheduler_t *scheduler, ff_peer_t *peer, bool good_order) {
    g_ptr_array_remove(peer->is_worker ? scheduler->workers : scheduler->clients, peer);
    if (peer->is_worker) {
        scheduler->credit -= peer->credit;
        ff_pools_leave(scheduler, peer);
        ff_leases_requeue(scheduler, peer, !good_order);
    } else {
        g_autoptr(GList) waiters = g_hash_table_get_values(peer->open);
        for (GList *node = waiters; node; node = node->next)
            ff_jobs_withdraw(scheduler, node->data);
        for (size_t i = 0; i < G_N_ELEMENTS(peer->backlogs); i++)
            g_sequence_free(peer->backlogs[i].wanted);
    }
    g_hash_table_unref(peer->open);
    g_hash_table_unref(peer->inputs);
}

static bool read_job(ff_waiter_t *waiter, const Framefold__Request *asked) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Job *job = ff_message_unpack_data(&arena, &framefold__job__descriptor, asked->job);
    if (!job || asked->job.len > FF_MAX_JOB_BYTES || asked->n_sizes > FF_MAX_JOB_INPUTS ||
        (asked->mode != FF_MODE_LOOKUP && job->inputs.len != asked->n_sizes * FF_DIGEST_SIZE))
        return false;
    waiter->encoded = g_bytes_new(asked->job.data, asked->job.len);
    waiter->ability = ff_pool_name(job->kind, job->tool);
    waiter->seconds = asked->seconds;
    waiter->fingerprints.key = ff_digest_of(waiter->encoded);
    waiter->fingerprints.version = g_str_hash(job->tool);
    for (size_t i = 0; asked->mode != FF_MODE_LOOKUP && i < asked->n_sizes; i++)
        ff_inputs_add(waiter, (const ff_digest_t *)job->inputs.data + i, asked->sizes[i]);
    return true;
}

static bool read_key_of_version1(ff_waiter_t *waiter, const Framefold__Request *asked) {
    if (asked->key.len != FF_DIGEST_SIZE)
        return false;
    memcpy(waiter->fingerprints.key.bytes, asked->key.data, FF_DIGEST_SIZE);
    waiter->fingerprints.version = waiter->client->algorithm_version;
    waiter->ability = ff_pool_name_of_version1(waiter->client->algorithm_version);
    ff_inputs_add(waiter, NULL, asked->bytes);
    return true;
}

/* A request that is wrong stays open, and goes with its client. */
static bool open_request(ff_peer_t *client, const Framefold__Request *asked, GError **error) {
    if (g_hash_table_contains(client->open, &asked->id))
        return FF_FAIL(error, FF_ERROR_INPUT, "gave two open requests the same id");
    ff_waiter_t *waiter = g_new(ff_waiter_t, 1);
    *waiter = (ff_waiter_t){.id = asked->id,
                            .client = client,
                            .mode = asked->mode,
                            .fingerprints = {.body = asked->body, .identity = asked->identity},
                            .link.data = waiter};
    g_hash_table_insert(client->open, &waiter->id, waiter);
    g_queue_push_tail_link(&client->unread, &waiter->link);
    if (asked->mode > FF_MODE_NO_CACHE ||
        !(client->version == 1 ? read_key_of_version1 : read_job)(waiter, asked))
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a request with a malformed job or an unknown mode");
    if (waiter->bytes > FF_MAX_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "announced inputs of more than %d bytes", FF_MAX_BODY_BYTES);
    return true;
}

static bool take_requests(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *ask,
                          GError **error) {
    if (g_hash_table_size(client->open) + ask->header.n_requests > client->credit)
        return FF_FAIL(error, FF_ERROR_INPUT, "has more than %u requests open", client->credit);
    for (size_t i = 0; i < ask->header.n_requests; i++)
        if (!open_request(client, ask->header.requests[i], error))
            return false;
    scheduler->tally->requests += ask->header.n_requests;
    return true;
}

bool ff_scheduler_hear(ff_scheduler_t *scheduler, ff_peer_t *peer, const ff_message_t *message,
                       GError **error) {
    ff_wire_command_t command = message->command;
    if (command == FF_COMMAND_ASK && !peer->is_worker)
        return take_requests(scheduler, peer, message, error);
    if (command == FF_COMMAND_INPUT && !peer->is_worker)
        return ff_inputs_take(scheduler, peer, message, error);
    if ((command == FF_COMMAND_RESULT || command == FF_COMMAND_RENEW) && peer->is_worker)
        return ff_leases_take_report(scheduler, peer, message, error);
    return FF_FAIL(error, FF_ERROR_INPUT, "sent command %d, which is not its to send", command);
}

/* False, with the reason in the waiter, if the store does not have the outcome. */
static bool answer_from_store(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    g_autoptr(GBytes) stored = ff_store_get(scheduler->store, &waiter->fingerprints.key);
    if (!stored) {
        waiter->miss = ff_store_explain_miss(scheduler->store, &waiter->fingerprints);
        scheduler->tally->misses[waiter->miss]++;
        return false;
    }
    ff_store_remember(scheduler->store, &waiter->fingerprints);
    ff_jobs_answer(scheduler, waiter, FF_ENDING_HIT, NULL, stored);
    scheduler->tally->hits++;
    return true;
}

static void look_up(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    if (scheduler->store && waiter->mode != FF_MODE_NO_CACHE && answer_from_store(scheduler, waiter))
        return;
    if (waiter->mode == FF_MODE_LOOKUP)
        ff_jobs_answer(scheduler, waiter, FF_ENDING_MISS, NULL, NULL);
    else if (g_hash_table_contains(scheduler->abandoned, &waiter->fingerprints.key))
        ff_jobs_answer(scheduler, waiter, FF_ENDING_ABANDONED, NULL, NULL);
    else if (!ff_pools_accept(scheduler, waiter))
        ff_jobs_answer(scheduler, waiter, FF_ENDING_NO_WORKER, NULL, NULL);
    else
        ff_jobs_add_waiter(scheduler, waiter);
}

void ff_scheduler_beat(ff_scheduler_t *scheduler) {
    /* Until then, requests for an abandoned job end at once. */
    if (scheduler->tally->beats % scheduler->lease_beats == 0)
        g_hash_table_remove_all(scheduler->abandoned);
    for (guint i = 0; i < scheduler->workers->len; i++)
        ff_leases_age(scheduler, scheduler->workers->pdata[i]);
    /* A client that withholds an input holds up everybody who wants the same key. */
    for (guint i = 0; i < scheduler->clients->len; i++) {
        ff_peer_t *client = scheduler->clients->pdata[i];
        client->owing_beats = g_queue_is_empty(&client->fetching) ? 0 : client->owing_beats + 1;
        client->broken |= client->owing_beats > scheduler->lease_beats;
    }
    ff_pools_age(scheduler);
}

bool ff_scheduler_advance(ff_scheduler_t *scheduler) {
    bool is_held_back = false;
    for (guint i = 0; i < scheduler->clients->len; i++) {
        ff_peer_t *client = scheduler->clients->pdata[i];
        while (client->unread.head && !ff_peer_is_behind(client))
            look_up(scheduler, client->unread.head->data);
        if (client->unread.head || ff_peer_is_behind(client))
            is_held_back = true;
        else
            ff_inputs_fetch(scheduler, client);
    }
    ff_leases_grant(scheduler);
    for (guint i = 0; i < scheduler->workers->len; i++)
        is_held_back |= ff_peer_is_behind(scheduler->workers->pdata[i]);
    return is_held_back;
}

ff_load_t ff_scheduler_load(const ff_scheduler_t *scheduler) {
    return (ff_load_t){
        .workers = scheduler->workers->len,
        .clients = scheduler->clients->len,
        .queued = g_hash_table_size(scheduler->jobs) - scheduler->running,
        .running = scheduler->running,
    };
}

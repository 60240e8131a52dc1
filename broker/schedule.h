/* What the scheduler's files share. There is one job for each key in flight, however many requests wait for
 * it, and it goes through these states:
 *
 *     wanted -> fetching -> ready -> leased -> answered
 *                             ^         |
 *                             +---------+
 *
 * A body is fetched only shortly before a worker can take it, so a backlog costs the broker only its keys. */
#pragma once

#include "broker/scheduler.h"
#include "store/history.h"

typedef enum {
    FF_JOB_WANTED,
    FF_JOB_FETCHING,
    FF_JOB_READY,
    FF_JOB_LEASED,
    FF_JOB_STATES,
} ff_job_state_t;

typedef struct {
    ff_digest_t key;
    ff_job_state_t state;
    GQueue waiters; /* of ff_waiter_t; while the job is fetching, the first supplies the body */
    ff_recipe_t recipe;
    GBytes *body;
    uint64_t bytes;       /* of the body, as promised or received; 0 while the job is wanted */
    uint64_t turn;        /* ready jobs are leased in this order */
    GSequenceIter *place; /* among the ready jobs, or NULL */
    uint32_t beats;       /* spent in this state */
    uint32_t attempts;    /* that came to nothing */
    bool keep;            /* some request wants the result stored */
} ff_shared_job_t;

/* A request that waits for a job. */
typedef struct {
    uint64_t id;
    ff_peer_t *client;
    ff_shared_job_t *job;
    GList link; /* in the job's waiters */
    ff_fingerprints_t fingerprints;
    ff_miss_t miss;
    uint64_t bytes;       /* of the body, as promised */
    int64_t rank;         /* a client's bodies are fetched in this order */
    GSequenceIter *place; /* in the client's backlog while the job is wanted, or NULL */
} ff_waiter_t;

struct ff_scheduler {
    ff_store_t *store;
    ff_tally_t *tally;
    uint32_t lease_beats;
    GPtrArray *clients;
    GPtrArray *workers;

    GHashTable *jobs; /* by key */
    size_t counts[FF_JOB_STATES];
    uint64_t held_bytes;
    GSequence *ready;
    uint64_t turn; /* of the latest job to be leased */
    uint64_t last_lease;

    GHashTable *abandoned;  /* the keys of jobs that used up their attempts */
    uint32_t starved_beats; /* for which requests have waited with no worker there */
};

/* jobs.c: a job's states and waiters. */

/* `waiter` has its id, client, fingerprints, miss and bytes. The job is made if its key is not in flight. */
ff_shared_job_t *ff_jobs_add_waiter(ff_scheduler_t *scheduler, ff_waiter_t waiter);

/* The job goes on if it has other waiters or is being computed. */
void ff_jobs_withdraw(ff_scheduler_t *scheduler, ff_waiter_t *waiter);

/* The client that owes the body of a job that is fetching. */
ff_peer_t *ff_jobs_supplier(const ff_shared_job_t *job);

bool ff_jobs_awaits_body(const ff_waiter_t *waiter);
void ff_jobs_move(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_job_state_t state);
void ff_jobs_set_bytes(ff_scheduler_t *scheduler, ff_shared_job_t *job, uint64_t bytes);

/* Answers every waiter with `result`, and frees the job. */
void ff_jobs_finish(ff_scheduler_t *scheduler, ff_shared_job_t *job, GBytes *result);

void ff_jobs_answer(ff_peer_t *client, uint64_t id, ff_outcome_t outcome, ff_miss_t miss, GBytes *result);

/* fetching.c: whose body comes next. */

void ff_fetch_bodies(ff_scheduler_t *scheduler);
void ff_fetches_age(ff_scheduler_t *scheduler);

/* leases.c: the workers' side. */

/* How many jobs the workers can hold, not counting threads that are stuck. */
size_t ff_leases_capacity(const ff_scheduler_t *scheduler);

void ff_leases_grant(ff_scheduler_t *scheduler);
void ff_leases_age(ff_scheduler_t *scheduler);
void ff_leases_revoke(ff_scheduler_t *scheduler, ff_peer_t *worker, bool attempted);

/* The result of a job that used up its attempts. */
GBytes *ff_leases_abandoned_result(void);

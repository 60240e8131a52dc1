/* What the scheduler's files share. There is one job for each key in flight, however many requests wait for
 * it, and it goes through these states:
 *
 *     wanted -> fetching -> ready -> leased -> answered
 *                             ^         |
 *                             +---------+
 *
 * Inputs are fetched only shortly before a worker can take them, so a backlog costs the broker little. One of
 * the requests, the supplier, provides them, and they count against its client. If it goes before the job is
 * leased, the job is wanted again. */
#pragma once

#include "broker/peer.h"
#include "broker/status.h"
#include "store/history.h"

typedef enum {
    FF_JOB_WANTED,
    FF_JOB_FETCHING,
    FF_JOB_READY,
    FF_JOB_LEASED,
} ff_job_state_t;

/* The workers that have one kind and tool. */
typedef struct {
    GPtrArray *workers;
    GSequence *ready;    /* jobs, in the order of leasing */
    uint32_t idle_beats; /* for which none of them could work */
} ff_pool_t;

/* An input of one client, which all its open requests share. */
typedef struct {
    ff_digest_t digest;
    uint64_t id;  /* by which workers know it; 0 unless it was sent for */
    size_t size;  /* expanded */
    GBytes *data; /* as it came; NULL until then */
    bool is_compressed;
    uint32_t requests;
    uint32_t suppliers; /* among them */
} ff_shared_input_t;

typedef struct ff_scheduler ff_scheduler_t;
typedef struct ff_waiter ff_waiter_t;
typedef struct ff_lease ff_lease_t;

typedef struct {
    ff_digest_t key;
    ff_job_state_t state;
    GQueue waiters;
    ff_waiter_t *supplier; /* NULL while it is wanted, and perhaps while it is leased */
    ff_lease_t *lease;
    uint64_t turn;        /* ready jobs are leased in this order */
    GSequenceIter *place; /* among the ready jobs, or NULL */
    uint32_t attempts;    /* that came to nothing */
    uint32_t seconds;     /* the longest time limit that was asked for */
    bool keep;            /* some request wants the outcome stored */
} ff_shared_job_t;

/* An open request. */
struct ff_waiter {
    uint64_t id;
    ff_peer_t *client;
    ff_mode_t mode;
    GBytes *encoded; /* its Job; in protocol 1 its Recipe, once that has come */
    char *ability;   /* the name of its pool */
    uint32_t seconds;
    ff_shared_input_t *inputs[FF_MAX_JOB_INPUTS];
    size_t input_count;
    uint64_t bytes; /* of its inputs */
    ff_fingerprints_t fingerprints;
    ff_miss_t miss;
    ff_shared_job_t *job; /* NULL while it is unread */
    GList link;           /* in the job's waiters, or else in the client's unread requests */
    int64_t rank;         /* a client's inputs are fetched in this order */
    GSequenceIter *place; /* in the client's backlog while the job is wanted, or NULL */
};

struct ff_lease {
    uint64_t id;
    ff_peer_t *worker;
    ff_shared_job_t *job; /* NULL once it is revoked; it still takes up credits until the worker reports */
    uint32_t credits;
    uint32_t seconds; /* the time limit that the worker was given */
    uint32_t beats;   /* since it was granted or renewed */
};

struct ff_scheduler {
    ff_store_t *store;
    ff_tally_t *tally;
    uint32_t lease_beats;
    GPtrArray *clients;
    GPtrArray *workers;
    GHashTable *pools;     /* by name */
    GHashTable *jobs;      /* by key */
    GHashTable *abandoned; /* the keys of jobs that have lately used up their attempts */
    size_t running;
    uint64_t credit;     /* of all workers */
    uint64_t held_bytes; /* of all clients' inputs */
    uint64_t turn;       /* of the latest job to be leased */
    uint64_t last_id;    /* of a lease or an input */
};

/* jobs.c: a job's states and waiters. */

/* Makes an unread request wait for its job, which is made if its key is not in flight. */
void ff_jobs_add_waiter(ff_scheduler_t *scheduler, ff_waiter_t *waiter);

/* Frees the request. Its job is cancelled unless it has other waiters. */
void ff_jobs_withdraw(ff_scheduler_t *scheduler, ff_waiter_t *waiter);

/* Answers the request, and withdraws it. `text` and `outcome` may be NULL. */
void ff_jobs_answer(ff_scheduler_t *scheduler, ff_waiter_t *waiter, ff_ending_t ending, const char *text,
                    GBytes *outcome);

/* Does that for every waiter, and so frees the job. */
void ff_jobs_finish(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_ending_t ending, const char *text,
                    GBytes *outcome);

/* Answers those open requests of the client that `is_meant` picks. */
void ff_jobs_turn_away(ff_scheduler_t *scheduler, ff_peer_t *client, ff_ending_t ending,
                       bool (*is_meant)(const ff_waiter_t *waiter, const void *context), const void *context);

void ff_jobs_move(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_job_state_t state);

/* Takes the job from its worker, and returns it. If it `is_revoked`, the worker is told to drop it. */
ff_shared_job_t *ff_jobs_end_lease(ff_scheduler_t *scheduler, ff_lease_t *lease, bool is_revoked);

/* inputs.c: what the broker holds of each client. */

/* Gives the request one more input. `digest` is NULL in protocol 1, where no two requests share one. */
void ff_inputs_add(ff_waiter_t *waiter, const ff_digest_t *digest, size_t size);
bool ff_inputs_take(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *message,
                    GError **error);
void ff_inputs_fetch(ff_scheduler_t *scheduler, ff_peer_t *client);

/* leases.c: the workers' side. */

bool ff_leases_take_report(ff_scheduler_t *scheduler, ff_peer_t *worker, const ff_message_t *report,
                           GError **error);
void ff_leases_grant(ff_scheduler_t *scheduler);
void ff_leases_age(ff_scheduler_t *scheduler, ff_peer_t *worker);
void ff_leases_requeue(ff_scheduler_t *scheduler, ff_peer_t *worker, bool attempted);

/* pools.c: who can do what. */

/* The caller frees it. */
char *ff_pool_name(const char *kind, const char *tool);
char *ff_pool_name_of_version1(uint32_t algorithm_version);

GHashTable *ff_pools_new(void);
void ff_pools_join(ff_scheduler_t *scheduler, ff_peer_t *worker, const ff_message_t *hello);
void ff_pools_leave(ff_scheduler_t *scheduler, ff_peer_t *worker);

/* Whether there is a worker for the request, or one is worth waiting for. */
bool ff_pools_accept(ff_scheduler_t *scheduler, const ff_waiter_t *waiter);
void ff_pools_age(ff_scheduler_t *scheduler);

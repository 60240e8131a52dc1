/* A client or worker, as the broker knows it. */
#pragma once

#include "broker/admission.h"
#include "broker/wire.h"

/* A client's jobs of one length, short or long, that no worker has yet. */
typedef struct {
    GSequence *wanted;   /* the requests whose inputs have not been sent for */
    uint32_t jobs_ahead; /* whose inputs have */
    uint64_t bytes_ahead;
} ff_backlog_t;

typedef struct {
    const ff_outlet_t *outlet;
    GBytes *route;
    const ff_admission_t *admission;
    uint64_t number;  /* for the log */
    uint32_t version; /* of its protocol */
    bool is_worker;
    uint32_t credit; /* bounds `open` */
    uint32_t silent_beats;
    ff_chunks_t chunks;
    _Atomic size_t *unsent; /* bytes that libzmq holds for its route, in a counted box */
    uint32_t label_calls;   /* that have no reply yet */
    size_t label_bytes;
    bool broken; /* it is to be dropped at the next heartbeat, and is sent nothing more */

    /* The scheduler's. */
    GHashTable *open;   /* by id: a client's requests, or a worker's leases */
    GHashTable *inputs; /* a client's by digest, or the set of those that a worker has */

    /* The scheduler's, of a client. */
    bool is_patient;
    uint32_t algorithm_version; /* only in protocol 1 */
    GQueue unread;              /* requests that have not been looked up */
    ff_backlog_t backlogs[2];
    GQueue fetching;      /* the jobs for which it owes an input */
    uint32_t owing_beats; /* since it last sent one, less one for each chunk */
    uint64_t held_bytes;  /* of its inputs that were sent for */
    uint64_t asked_bytes; /* of all that it has asked to have computed */
    uint64_t turn;        /* that its next job gets */

    /* The scheduler's, of a worker. */
    uint32_t used;    /* credits */
    uint32_t revoked; /* those of them whose jobs were taken away */
    uint32_t retries; /* its jobs that have had an attempt before */
} ff_peer_t;

/* It takes a reference to `unsent`. */
ff_peer_t *ff_peer_new(const ff_outlet_t *outlet, GBytes *route, uint32_t version, _Atomic size_t *unsent);
void ff_peer_destroy(ff_peer_t *peer);

/* If it fails, the peer has missed a message and is marked as broken. That includes having read far too
 * little of what it was sent. */
bool ff_peer_send(ff_peer_t *peer, const ff_message_t *message);

/* So much waits to be sent to it that whatever can wait should. */
bool ff_peer_is_behind(const ff_peer_t *peer);

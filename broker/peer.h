/* A client or worker, as the broker knows it. */
#pragma once

#include "broker/admission.h"
#include "broker/wire.h"

/* Where the broker's messages go: to a socket, or to a test. `send` is false if the peer is unreachable. */
typedef struct {
    bool (*send)(void *context, GBytes *route, const ff_frames_t *frames);
    void *context;
} ff_outlet_t;

typedef struct {
    const ff_outlet_t *outlet;
    GBytes *route;
    const ff_admission_t *admission;
    uint64_t number; /* for the log */
    bool is_worker;
    uint32_t credit; /* bounds `open` */
    uint32_t silent_beats;
    uint32_t label_calls; /* that have no reply yet */
    bool broken;          /* it is to be dropped at the next heartbeat, and is sent nothing more */

    /* The scheduler's. */
    GHashTable *open;     /* by id: a client's requests, or a worker's leases */
    GSequence *backlog;   /* a client's requests whose bodies have not been sent for */
    uint64_t asked_bytes; /* of all that a client has asked to have computed */
    uint64_t turn;        /* that a client's next job gets */
    uint32_t owed;        /* bodies that a client was asked for, and has not sent */
    uint32_t overdue;     /* a worker's leases that have run out */
    uint32_t retries;     /* a worker's jobs that have had an attempt before */
} ff_peer_t;

bool ff_outlet_send(const ff_outlet_t *outlet, GBytes *route, const ff_message_t *message);

/* If it fails, the peer has missed a message and is marked as broken. */
bool ff_peer_send(ff_peer_t *peer, const ff_message_t *message);

/* A client's or worker's connection to the broker: the greeting, heartbeats, and starting afresh when the
 * broker is lost. Its owner runs it on one thread, and hears from it there. */
#pragma once

#include "broker/keys.h"
#include "broker/wire.h"

typedef struct ff_link ff_link_t;

typedef enum {
    FF_LINK_RESET,   /* the broker has forgotten us, or has stopped and may be back in a moment */
    FF_LINK_LOST,    /* it is unreachable or silent */
    FF_LINK_REFUSED, /* it refuses us, or we it; the link does not try again */
} ff_link_end_t;

typedef struct {
    /* Gets WELCOME, and then the messages of the session. False for one that has no place there. */
    bool (*receive)(void *owner, const ff_message_t *message);
    /* The session is over, or could not begin. The broker holds nothing of ours any more. */
    void (*end)(void *owner, ff_link_end_t how, const char *reason);
    /* One heartbeat has passed, in a session or not. */
    void (*beat)(void *owner);
} ff_link_handlers_t;

/* `hello` opens each session, and what it points to must outlive the link. `keys` may be NULL. They are read
 * here, once, and not at all for inproc://. */
ff_link_t *ff_link_new(const char *endpoint, const ff_key_files_t *keys, const ff_message_t *hello,
                       ff_link_handlers_t handlers, void *owner, GError **error);

/* Says goodbye, so that the broker need not wait for missed heartbeats. The link may still be woken. */
void ff_link_close(ff_link_t *link);
void ff_link_destroy(ff_link_t *link);

/* Blocks until something happens or ff_link_wake() is called, and calls the handlers. */
void ff_link_step(ff_link_t *link);

/* Safe on any thread and in a signal handler. */
void ff_link_wake(ff_link_t *link);

/* A message that cannot be sent ends the session at the next heartbeat. */
void ff_link_send(ff_link_t *link, const ff_message_t *message);

const char *ff_link_endpoint(const ff_link_t *link);

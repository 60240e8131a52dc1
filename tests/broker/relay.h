/* A link between one peer and a broker, which counts what crosses it and may be slow. */
#pragma once

#include "broker/wire.h"

#include <stdatomic.h>

typedef struct {
    /* Set this before it starts. */
    uint32_t bytes_per_ms; /* each way; 0 for no limit */
    /* Then read these. */
    char *endpoint;
    atomic_size_t messages[FF_COMMAND_END]; /* in either direction */
    atomic_size_t payload_bytes[FF_COMMAND_END];

    struct ff_socket *near;
    struct ff_socket *far;
    GThread *thread;
    atomic_bool stopping;
} relay_t;

void relay_start(relay_t *relay, const char *broker);
void relay_stop(relay_t *relay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(relay_t, relay_stop)

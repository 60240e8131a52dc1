#include "broker/context.h"

#include <czmq.h>
#include <sys/eventfd.h>

enum {
    DESCRIPTORS_TO_START = 6, /* the context's, two for each of its two threads, and the first socket's */
};

G_LOCK_DEFINE_STATIC(context);
static void *context;
static _Atomic pid_t owner; /* a forked child has the context, but not its threads */
static size_t open_sockets;

static bool is_started(void) {
    return context && owner == getpid();
}

/* While sockets are open, their threads may work until the process is gone. */
static void stop_if_idle(void) {
    if (owner != getpid()) /* the lock may have been held at the fork */
        return;
    G_LOCK(context);
    if (context && open_sockets == 0) {
        TEMP_FAILURE_RETRY(zmq_ctx_term(context));
        context = NULL;
    }
    G_UNLOCK(context);
}

/* libzmq aborts if they run out while it starts its threads. */
static bool has_descriptors_to_start(void) {
    int probes[DESCRIPTORS_TO_START];
    size_t count = 0;
    while (count < DESCRIPTORS_TO_START && (probes[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    for (size_t i = 0; i < count; i++)
        close(probes[i]);
    return count == DESCRIPTORS_TO_START;
}

static bool start(void) {
    context = has_descriptors_to_start() ? zmq_ctx_new() : NULL;
    if (!context)
        return false;
    owner = getpid();
    open_sockets = 0;
    atexit(stop_if_idle);
    return true;
}

void *ff_context_open_socket(int type, GError **error) {
    G_LOCK(context);
    void *socket = is_started() || start() ? zmq_socket(context, type) : NULL;
    int cause = errno;
    open_sockets += socket != NULL;
    G_UNLOCK(context);
    if (!socket) {
        g_set_error(error, FF_ERROR, FF_ERROR_UNAVAILABLE, "cannot open a socket: %s", zmq_strerror(cause));
        return NULL;
    }
    zsock_set_linger(socket, 0);
    zsock_set_sndtimeo(socket, 0);
    zsock_set_rcvtimeo(socket, 0);
    return socket;
}

void ff_context_close_socket(void *socket) {
    if (!socket)
        return;
    G_LOCK(context);
    zmq_close(socket);
    open_sockets--;
    G_UNLOCK(context);
}

/* The libzmq context that all our sockets share. Other code reaches it through socket.h.
 *
 * czmq's functions take these sockets, but czmq's own context would not do inside a compiler or a driver.
 * Starting it takes over SIGINT and SIGTERM, anew after each fork(), and reseeds random(). It aborts when it
 * can open no socket, and at exit() it closes sockets under the threads that use them. So nothing may call
 * zsock_new() or a zsys_ function. */
#pragma once

#include "proto/error.h"

/* A socket that never blocks, and drops what is unsent when it is closed. Fails with FF_ERROR_UNAVAILABLE. */
void *ff_context_open_socket(int type, GError **error);

/* `socket` may be NULL. If it was given time to linger, exit() waits for that. */
void ff_context_close_socket(void *socket);

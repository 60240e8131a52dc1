/* Which endpoints may be used. Errors are FF_ERROR_USAGE. */
#pragma once

#include "proto/error.h"

/* It must be tcp://HOST:PORT, ipc://PATH or inproc://NAME. */
bool ff_endpoint_check(const char *endpoint, GError **error);

/* As above. Unless `any_host`, a TCP host must also be a loopback address. An IPC path that holds a file or a
 * live socket is FF_ERROR_UNAVAILABLE, because libzmq would remove it without a word. */
bool ff_endpoint_check_listen(const char *endpoint, bool any_host, GError **error);

/* A name that no other call in this process gives. */
char *ff_endpoint_new_inproc(void);

bool ff_endpoint_is_inproc(const char *endpoint);

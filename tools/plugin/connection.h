/* A session that is a good guest in a compiler's process. It does without a broker or store that is unusable,
 * keeps signals off its threads, and gathers its troubles into one warning. */
#pragma once

#include "tools/client/session.h"

typedef struct ff_connection ff_connection_t;

ff_connection_t *ff_connection_open(void);

/* Gives the warning, if there is one, in the name of the file `path`. */
void ff_connection_close(ff_connection_t *connection, const char *path);

/* For labels. NULL if the broker or store that the user named is unusable. */
ff_session_t *ff_connection_chosen_session(const ff_connection_t *connection);

/* Blocks until the request has a result or an error. */
void ff_connection_ask(ff_connection_t *connection, ff_request_t *request);

/* Adds to the warning. There is one for the process, since a session does not say whose its messages are. */
G_GNUC_PRINTF(1, 2) void ff_connection_note(const char *format, ...);
bool ff_connection_has_trouble(void);

/* How the commands that serve are stopped. */
#pragma once

/* Until it is called again with NULL, the first SIGINT or SIGTERM calls `stop`, which must be safe in a
 * signal handler. A second one ends the process. */
void ff_on_termination(void (*stop)(void *server), void *server);

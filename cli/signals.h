/* How signals end a command. */
#pragma once

/* From now on, a signal that ends the process removes its temporary files first. */
void ff_clean_up_on_signals(void);

/* Until it is called again with NULL, the first SIGINT or SIGTERM calls `stop`, which must be safe in a
 * signal handler. A second one ends the process. */
void ff_on_termination(void (*stop)(void *server), void *server);

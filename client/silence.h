/* A note that a broker is silent, which a user's processes share for a minute. So a build of many commands
 * waits for that broker once. A note that cannot be written is only a longer wait.
 *
 * It is a file in $XDG_RUNTIME_DIR, or else in the user's cache folder. A client writes it when it has waited
 * a heartbeat for WELCOME or has lost its broker, and removes it when it is welcomed. */
#pragma once

#include <stdbool.h>

bool ff_silence_is_known(const char *endpoint);

/* It does not prolong a note that still holds. */
void ff_silence_note(const char *endpoint);
void ff_silence_forget(const char *endpoint);

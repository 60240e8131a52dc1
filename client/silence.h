/* A note that a broker is silent, which a user's processes share for a minute. So a build of many commands
 * waits for that broker once. A note that cannot be written is only a longer wait. */
#pragma once

#include <stdbool.h>

bool ff_silence_is_known(const char *endpoint);

/* It does not prolong a note that still holds. */
void ff_silence_note(const char *endpoint);
void ff_silence_forget(const char *endpoint);

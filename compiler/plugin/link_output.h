/* In a linker, a module's identifier is `ld-temp.o` or a temporary file. What the user asked the link to make
 * names it better. */
#pragma once

#include <stdbool.h>

/* Whether this process is a linker, all of whose compilations are parts of one module. */
bool ff_is_linker(void);

/* The output of the command that led to this link. NULL if that is unknown. The caller frees it. */
char *ff_link_output(void);

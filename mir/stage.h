/* Recognises where in llc's pipeline a function was captured, which MIR does not say. */
#pragma once

#include "mir/source.h"

/* Sets the stage of every function that was read. One whose content fits several stages takes that of the
 * others in its file, and failing that the one at which the passes assume least. */
void ff_recognise_stages(ff_source_t *sources);

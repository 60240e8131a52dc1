/* The names by which labels know a file, so that it is the same module wherever the corpus lies, and whether
 * it came as IR or as MIR of any stage. */
#pragma once

#include "client/input/input.h"

/* Sets `root`, `module` and `corpus`. `relative` is the file's path below `folder`. */
void ff_module_name(ff_input_t *input, const char *folder, const char *relative, GStringChunk *strings);

/* Puts enough of their roots before modules of one name from several roots to tell them apart. */
void ff_modules_tell_apart(ff_inputs_t *inputs);

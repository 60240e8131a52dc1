#pragma once

#include "worker/compile/compiler.h"

/* Gives the compiler the plugin that came with this program, unless it has one or could not load it. */
void ff_add_own_plugin(ff_compiler_t *compiler);

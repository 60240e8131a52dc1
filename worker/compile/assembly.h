/* What tuning compares, from the comments in LLVM's assembly. Unlike an object, that says how deep in loops
 * each instruction lies. */
#pragma once

#include <glib.h>

/* An AssemblyFigures of compile.proto. Its first part is the sum of all functions that are no kernel, and has
 * only code and accesses. The kernels follow, by name. A figure that LLVM leaves to the assembler is 0.
 *
 * If a kernel has a dynamic stack, its scratch does not cover its callees. Then `dynamic_frames` has the
 * scratch of each function that is no kernel, by name.
 *
 * An access to scratch weighs ten times as much for each loop around it. */
GBytes *ff_figures_of_assembly(GBytes *assembly);

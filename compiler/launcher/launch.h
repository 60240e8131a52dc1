/* Runs a compiler's command step by step, with each device step done unit by unit. */
#pragma once

#include "compiler/launcher/steps.h"
#include "compiler/units/build.h"

/* Makes a command's device steps ready, and gives the compiler our plugin if they load it. */
bool ff_launch_prepare(ff_steps_t *steps, ff_compiler_t *compiler, GError **error);

/* `folder` is the one that the steps were read with. If it succeeds, the steps have all their messages. If
 * not, it has made no output, so the command can be run as it is. */
bool ff_launch(ff_builder_t *builder, ff_steps_t *steps, const char *folder, GError **error);

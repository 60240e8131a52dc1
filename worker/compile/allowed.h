/* The options that another's job may give a compiler. None of them names a path, a plugin or a program. */
#pragma once

#include "proto/error.h"

/* Fails with the first that is not allowed. */
bool ff_options_are_allowed(char *const *arguments, GError **error);

/* The options that another's job may give a compiler. None of them names a path, a plugin or a program. */
#pragma once

#include "proto/error.h"

/* How many words the first option has, 1 or 2, if it matches `pattern`; otherwise 0. In a pattern, a space
 * stands between an option and its value. */
size_t ff_option_match(const GRegex *pattern, char *const *words);
GRegex *ff_option_pattern(const char *alternatives);

/* What clang -cc1 may be given with a module of IR, or else llc. */
GRegex *ff_allowed_options(bool is_clang);

/* Fails with the first that is not allowed. */
bool ff_options_are_allowed(bool is_clang, char *const *arguments, GError **error);

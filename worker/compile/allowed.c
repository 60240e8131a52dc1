#include "worker/compile/allowed.h"

/* The families of options whose names are open take only numbers and truth values, since a few of their
 * members would take any other word as a file's name. */
static const char allowed[] = "\\A--?(?:"
                              "O=?[0-3]"
                              "|mcpu=[a-z0-9-]+"
                              "|mattr=[a-z0-9,+-]+"
                              "|march=amdgcn|mtriple=amdgcn[a-z0-9-]*"
                              "|stop-before=[a-z-]+(?:,[0-9])?"
                              "|(?:global-isel|verify-machineinstrs|no-stack-coloring|no-stack-slot-sharing"
                              "|(?:amdgpu|amdhsa|enable|disable)-[a-z0-9-]+)(?:=(?:[0-9]+|true|false))?"
                              ")\\z";

bool ff_options_are_allowed(char *const *arguments, GError **error) {
    g_autoptr(GRegex) pattern = g_regex_new(allowed, G_REGEX_RAW, 0, NULL);
    for (char *const *argument = arguments; *argument; argument++)
        if (!g_regex_match(pattern, *argument, 0, NULL))
            return FF_FAIL(error, FF_ERROR_INPUT, "workers do not take the option %.200s", *argument);
    return true;
}

#include "store/size.h"

#include <string.h>

bool ff_size_parse(const char *text, uint64_t *bytes, GError **error) {
    static const char units[] = "kmgt";
    if (!g_regex_match_simple("^ *[0-9]+(\\.[0-9]+)? *([kmgt](i?b)?|b)? *\\z", text,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return FF_FAIL(error, FF_ERROR_USAGE, "'%s' is not a size such as 500M or 1.5G", text);
    char *rest = NULL;
    double size = g_ascii_strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, g_ascii_tolower(*rest)) : NULL;
    if (unit)
        size *= (double)((uint64_t)1024 << 10 * (unit - units));
    if (size < 1 || size > (double)FF_LARGEST_MAX_SIZE) {
        return FF_FAIL(error, FF_ERROR_USAGE, "a store's cap is from 1 byte to %dG, not '%s'",
                       (int)(FF_LARGEST_MAX_SIZE >> 30), text);
    }
    *bytes = (uint64_t)size;
    return true;
}

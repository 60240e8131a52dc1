#include "report/explain/names.h"

#include <libiberty/demangle.h>

static char *demangle(const char *name, int options) {
    char *plain = g_str_has_prefix(name, "_Z") ? cplus_demangle(name, options) : NULL;
    return plain ? plain : g_strdup(name);
}

char *ff_demangle(const char *name) {
    return demangle(name, DMGL_ANSI | DMGL_PARAMS);
}

char *ff_demangle_bare(const char *name) {
    return demangle(name, DMGL_ANSI);
}

char *ff_bare_name(const char *name) {
    const char *const suffixes[] = {".intern.", ".static.", ".llvm.", ".__uniq."};
    g_autofree char *stem = g_strdup(name);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        char *suffix = strstr(stem, suffixes[i]);
        if (suffix)
            *suffix = '\0';
    }
    return demangle(stem, DMGL_ANSI);
}

bool ff_name_matches(const char *name, const char *wanted) {
    g_autofree char *whole = ff_demangle(name);
    g_autofree char *bare = ff_demangle_bare(name);
    return g_strv_contains((const char *[]){name, whole, bare, NULL}, wanted);
}

char *ff_piece_title(const ff_piece_t *piece) {
    if (!piece->name)
        return g_strdup(piece->id);
    if (!piece->file || !piece->line)
        return g_strdup_printf("%s (%s)", piece->name, piece->id);
    g_autofree char *file = g_path_get_basename(piece->file);
    return g_strdup_printf("%s (%s, %s:%u)", piece->name, piece->id, file, piece->line);
}

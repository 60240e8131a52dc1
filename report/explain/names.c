#include "report/explain/names.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    MAX_DEMANGLED_BYTES = 256 * 1024, /* each back reference in a symbol can double its text */
};

typedef struct {
    GString *text;
    jmp_buf too_long;
} demangling_t;

static void append(const char *piece, size_t length, void *context) {
    demangling_t *demangling = context;
    if (demangling->text->len + length > MAX_DEMANGLED_BYTES)
        longjmp(demangling->too_long, 1); /* the demangler holds nothing on the heap */
    g_string_append_len(demangling->text, piece, (gssize)length);
}

static bool demangle_into(GString *text, const char *name, int options) {
    demangling_t demangling = {.text = text};
    if (setjmp(demangling.too_long))
        return false;
    return cplus_demangle_v3_callback(name, options, append, &demangling);
}

static char *demangle(const char *name, int options) {
    GString *text = g_string_new(NULL);
    if (!g_str_has_prefix(name, "_Z") || !demangle_into(text, name, options))
        g_string_assign(text, name);
    return g_string_free(text, FALSE);
}

char *ff_demangle(const char *name) {
    return demangle(name, DMGL_ANSI | DMGL_PARAMS);
}

char *ff_demangle_bare(const char *name) {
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

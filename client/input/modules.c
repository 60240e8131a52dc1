#include "client/input/modules.h"

/* A stage is no part of a module's name, whether as locals/k.mir or as k.locals.mir. */
static char *without_stages(const char *path) {
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    GString *kept = g_string_new(NULL);
    for (char **part = parts; *part; part++) {
        ff_stage_t stage;
        char *dot = strrchr(*part, '.');
        if (!part[1] && dot && ff_stage_parse(dot + 1, &stage))
            *dot = '\0';
        if (!part[1])
            g_string_append(kept, *part);
        else if (!ff_stage_parse(*part, &stage))
            g_string_append_printf(kept, "%s/", *part);
    }
    return g_string_free(kept, FALSE);
}

void ff_module_name(ff_input_t *input, const char *folder, const char *relative, GStringChunk *strings) {
    g_autofree char *stem = g_strndup(relative, ff_file_name(relative).stem_length);
    g_autofree char *module = without_stages(stem);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *slashed = g_build_filename(absolute, "/", NULL);
    g_autofree char *root = without_stages(slashed);
    g_autofree char *corpus = g_path_get_basename(root);
    input->root = g_string_chunk_insert_const(strings, root);
    input->module = g_string_chunk_insert(strings, module);
    input->corpus = g_string_chunk_insert_const(strings, corpus);
}

/* The roots of one module's name. */
typedef struct {
    const char *first;
    size_t shared; /* how much of `first`, up to a slash, all of them start with */
} roots_t;

static void add_root(roots_t *roots, const char *root) {
    while (strncmp(roots->first, root, roots->shared) != 0 || roots->first[roots->shared - 1] != '/')
        roots->shared--;
}

void ff_modules_tell_apart(ff_inputs_t *inputs) {
    g_autoptr(GHashTable) by_module = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    FF_EACH (input, inputs->files) {
        roots_t *roots = g_hash_table_lookup(by_module, input->module);
        if (roots)
            add_root(roots, input->root);
        else
            g_hash_table_insert(by_module, (void *)input->module,
                                g_memdup2(&(roots_t){input->root, strlen(input->root)}, sizeof *roots));
    }
    FF_EACH (input, inputs->files) {
        const char *own = input->root + ((roots_t *)g_hash_table_lookup(by_module, input->module))->shared;
        if (*own) {
            g_autofree char *module = g_strconcat(own, input->module, NULL);
            input->module = g_string_chunk_insert(inputs->strings, module);
        }
    }
}

#include "cli/file_pairs.h"

static void add_pair(ff_file_pairs_t *pairs, const ff_input_t *before, const ff_input_t *after) {
    arrput(pairs->comparisons, ((ff_comparison_t){.before = before, .after = after}));
}

/* The input's path below the folder, as `run -o` would name its output. The caller frees it. */
static char *path_within(const char *folder, const char *path) {
    const char *rest = path + MIN(strlen(folder), strlen(path));
    rest += strspn(rest, "/");
    return g_strndup(rest, ff_file_name(rest).plain_length);
}

static bool lies_in(const char *canonical_folder, const char *path) {
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    return g_str_has_prefix(canonical, canonical_folder) && canonical[strlen(canonical_folder)] == '/';
}

static void pair_folders(ff_file_pairs_t *pairs, const char *before, const char *after) {
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    FF_EACH (input, pairs->after.files)
        g_hash_table_insert(by_path, path_within(after, input->path), input);
    g_autofree char *inner = g_canonicalize_filename(after, NULL);
    g_autofree char *outer = g_canonicalize_filename(before, NULL);
    FF_EACH (input, pairs->before.files) {
        /* As in `run . -o out`, what lies in AFTER is no input. */
        if (lies_in(outer, inner) && lies_in(inner, input->path))
            continue;
        g_autofree char *path = path_within(before, input->path);
        ff_input_t *other = g_hash_table_lookup(by_path, path);
        add_pair(pairs, input, other);
        g_hash_table_add(paired, other);
    }
    FF_EACH (input, pairs->after.files)
        if (!g_hash_table_contains(paired, input))
            add_pair(pairs, NULL, input);
}

static bool is_folder(const char *path) {
    return !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* Without the slashes at its end, which the paths under it do not repeat. */
static char *trim_slashes(char *path) {
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    return path;
}

bool ff_file_pairs_find(ff_file_pairs_t *pairs, char **paths, GError **error) {
    if (g_strv_length(paths) != 2)
        return FF_FAIL(error, FF_ERROR_USAGE, "check takes two paths, BEFORE and AFTER, not %u",
                       g_strv_length(paths));
    if (g_str_equal(paths[0], "-") && g_str_equal(paths[1], "-"))
        return FF_FAIL(error, FF_ERROR_USAGE, "standard input can be read only once");
    char *before = trim_slashes(paths[0]);
    /* As in `run FILE -o FOLDER`, the folder holds a file of the same name. */
    g_autofree char *name = g_path_get_basename(g_str_equal(before, "-") ? "stdin.mir" : before);
    name[ff_file_name(name).plain_length] = '\0';
    g_autofree char *after = !is_folder(before) && is_folder(paths[1])
                                 ? g_build_filename(paths[1], name, NULL)
                                 : g_strdup(trim_slashes(paths[1]));
    if (!ff_inputs_find(&pairs->before, (char *[]){before, NULL}, (ff_search_t){.only_mir = true}, error) ||
        !ff_inputs_find(&pairs->after, (char *[]){after, NULL}, (ff_search_t){.only_mir = true}, error))
        return false;
    if (is_folder(before) != is_folder(after))
        return FF_FAIL(error, FF_ERROR_USAGE, "of %s and %s, one is a folder and the other is not", before,
                       after);
    if (is_folder(before))
        pair_folders(pairs, before, after);
    else
        add_pair(pairs, pairs->before.files, pairs->after.files);
    return true;
}

void ff_file_pairs_clear(ff_file_pairs_t *pairs) {
    ff_inputs_clear(&pairs->before);
    ff_inputs_clear(&pairs->after);
    arrfree(pairs->comparisons);
}

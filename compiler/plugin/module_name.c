#include "compiler/plugin/module_name.h"

#include "compiler/plugin/link_output.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static const char *const repository_marks[] = {".git", ".hg", NULL};
static const char *const build_files[] = {"CMakeLists.txt", "Makefile", "meson.build", NULL};

static bool holds_any(const char *folder, const char *const *names) {
    bool found = false;
    for (; *names && !found; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        found = g_file_test(path, G_FILE_TEST_EXISTS);
    }
    return found;
}

/* What follows `folder` in `path`, or NULL if that lies elsewhere. Both are absolute. */
static const char *path_below(const char *folder, const char *path) {
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/* Links are resolved, since one folder must have one spelling. */
static char *real_folder(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}

static bool go_to_parent(char **folder) {
    if (g_str_equal(*folder, "/"))
        return false;
    g_autofree char *child = *folder;
    *folder = g_path_get_dirname(child);
    return true;
}

/* The nearest repository, or else the outermost folder with a build file, or else NULL. */
static char *project_around(const char *file) {
    char *project = NULL;
    g_autofree char *folder = g_strdup(file);
    for (bool is_repository = false; !is_repository && go_to_parent(&folder);) {
        is_repository = holds_any(folder, repository_marks);
        if (is_repository || holds_any(folder, build_files)) {
            g_free(project);
            project = g_strdup(folder);
        }
    }
    return project;
}

static char *root_of(const char *file, const char *given) {
    char *root = given ? real_folder(given) : project_around(file);
    if (!root)
        root = real_folder(".");
    while (!path_below(root, file) && go_to_parent(&root)) {
    }
    return root;
}

ff_module_name_t ff_module_name_of(const char *path, const char *root) {
    g_autofree char *given_folder = g_path_get_dirname(path);
    g_autofree char *folder = real_folder(given_folder);
    g_autofree char *stem = g_path_get_basename(path);
    char *extension = strrchr(stem, '.');
    if (extension && extension > stem)
        *extension = '\0';
    g_autofree char *file = g_build_filename(folder, stem, NULL);
    g_autofree char *found = root_of(file, root);
    return (ff_module_name_t){g_strdup(path_below(found, file)), g_path_get_basename(found)};
}

char *ff_module_path(const char *identifier) {
    char *output = ff_is_linker() ? ff_link_output() : NULL;
    return output ? output : g_strdup(identifier);
}

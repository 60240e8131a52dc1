#include "tools/cli/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The folders that a search must not enter. */
typedef struct barrier {
    ff_file_id_t id;
    const struct barrier *next;
} barrier_t;

static ff_file_id_t id_of(const struct stat *status) {
    return (ff_file_id_t){status->st_dev, status->st_ino};
}

static guint id_hash(gconstpointer id) {
    return (guint)((const ff_file_id_t *)id)->inode;
}

static gboolean id_equal(gconstpointer left, gconstpointer right) {
    const ff_file_id_t *a = left;
    const ff_file_id_t *b = right;
    return a->device == b->device && a->inode == b->inode;
}

static bool is_barred(const barrier_t *barrier, ff_file_id_t id) {
    while (barrier && !id_equal(&barrier->id, &id))
        barrier = barrier->next;
    return barrier != NULL;
}

static char *output_in(const char *folder, const char *name) {
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

static void add_problem(ff_inputs_t *inputs, const char *path, const char *problem) {
    arrput(inputs->files, ((ff_input_t){.path = g_strdup(path), .problem = problem}));
}

static void add_file(ff_inputs_t *inputs, const char *path, const char *output, const struct stat *status) {
    ff_input_t input = {g_strdup(path), g_strdup(output), NULL, (uint64_t)status->st_size, id_of(status)};
    arrput(inputs->files, input);
    inputs->bytes += input.size;
}

static int is_child(const struct dirent *entry) {
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* NOLINTNEXTLINE(misc-no-recursion): the longest path that the system accepts bounds the depth. */
static void search(ff_inputs_t *inputs, const char *folder, const char *output_folder,
                   const barrier_t *barrier) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_child, by_name);
    if (count < 0)
        add_problem(inputs, folder, g_strerror(errno));
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(folder, entries[i]->d_name, NULL);
        g_autofree char *output = output_in(output_folder, entries[i]->d_name);
        bool is_mir = g_str_has_suffix(path, ".mir");
        struct stat status;
        if (stat(path, &status) != 0) {
            bool is_broken_link = errno == ENOENT || errno == ELOOP;
            if (is_mir || !is_broken_link)
                add_problem(inputs, path, g_strerror(errno));
        } else if (S_ISDIR(status.st_mode)) {
            if (!is_barred(barrier, id_of(&status)))
                search(inputs, path, output, &(barrier_t){id_of(&status), barrier});
        } else if (is_mir && S_ISREG(status.st_mode)) {
            add_file(inputs, path, output, &status);
        } else if (is_mir) {
            add_problem(inputs, path, "not a regular file");
        }
        free(entries[i]);
    }
    free(entries);
}

static void add_argument(ff_inputs_t *inputs, const char *path, const char *output_folder) {
    bool is_stdin = g_str_equal(path, "-");
    struct stat status = {0};
    if (!is_stdin && stat(path, &status) != 0) {
        add_problem(inputs, path, g_strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        barrier_t outputs = {0};
        struct stat output_status;
        if (output_folder && stat(output_folder, &output_status) == 0)
            outputs.id = id_of(&output_status);
        search(inputs, path, output_folder, &(barrier_t){id_of(&status), &outputs});
    } else {
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *output = output_in(output_folder, is_stdin ? "stdin.mir" : name);
        add_file(inputs, path, output, &status);
    }
}

static bool check_outputs(const ff_inputs_t *inputs, GError **error) {
    g_autoptr(GHashTable) by_id = g_hash_table_new(id_hash, id_equal);
    g_autoptr(GHashTable) by_output = g_hash_table_new(g_str_hash, g_str_equal);
    FF_EACH (input, inputs->files)
        g_hash_table_insert(by_id, &input->id, input->path);
    FF_EACH (input, inputs->files) {
        if (!input->output)
            continue;
        const char *other = g_hash_table_lookup(by_output, input->output);
        if (other) {
            return FF_FAIL(error, FF_ERROR_USAGE, "%s and %s would both be written to %s", other, input->path,
                           input->output);
        }
        g_hash_table_insert(by_output, input->output, input->path);

        struct stat status;
        ff_file_id_t replaced = lstat(input->output, &status) == 0 ? id_of(&status) : input->id;
        other = id_equal(&replaced, &input->id) ? NULL : g_hash_table_lookup(by_id, &replaced);
        if (other)
            return FF_FAIL(error, FF_ERROR_USAGE, "the output of %s would replace the input %s", input->path,
                           other);
    }
    return true;
}

static bool check_something_is_readable(const ff_inputs_t *inputs, char *const *paths, GError **error) {
    FF_EACH (input, inputs->files)
        if (!input->problem)
            return true;
    if (inputs->files)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot read: %s", inputs->files->path,
                       inputs->files->problem);
    return FF_FAIL(error, FF_ERROR_INPUT, "there is no .mir file under %s%s", paths[0],
                   paths[1] ? " or the other folders" : "");
}

bool ff_inputs_find(ff_inputs_t *inputs, char *const *paths, const char *output_folder, GError **error) {
    for (char *const *path = paths; *path; path++) {
        if (g_str_equal(*path, "-") && g_strv_contains((const char *const *)path + 1, "-"))
            return FF_FAIL(error, FF_ERROR_USAGE, "standard input can be read only once");
        add_argument(inputs, *path, output_folder);
    }
    return check_something_is_readable(inputs, paths, error) &&
           (!output_folder || check_outputs(inputs, error));
}

void ff_inputs_clear(ff_inputs_t *inputs) {
    FF_EACH (input, inputs->files) {
        g_free(input->path);
        g_free(input->output);
    }
    arrfree(inputs->files);
}

#include "client/input/inputs.h"

#include "client/input/modules.h"
#include "proto/compression.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

gboolean ff_file_id_equal(gconstpointer left, gconstpointer right) {
    const ff_file_id_t *a = left;
    const ff_file_id_t *b = right;
    return a->device == b->device && a->inode == b->inode;
}

static bool is_barred(const barrier_t *barrier, ff_file_id_t id) {
    while (barrier && !ff_file_id_equal(&barrier->id, &id))
        barrier = barrier->next;
    return barrier != NULL;
}

typedef struct {
    ff_inputs_t *inputs;
    ff_search_t search;
    const char *root; /* the folder that was given, or that holds the file that was */
} finder_t;

static const char *keep(const finder_t *finder, const char *text) {
    return g_string_chunk_insert(finder->inputs->strings, text);
}

static ff_input_t input_at(const finder_t *finder, const char *path, const char *relative) {
    ff_input_t input = {.path = keep(finder, path), .content = ff_file_name(path).content};
    ff_module_name(&input, finder->root, relative, finder->inputs->strings);
    return input;
}

static void add(const finder_t *finder, ff_input_t input) {
    arrput(finder->inputs->files, input);
    finder->inputs->bytes += input.size;
}

static void add_problem(const finder_t *finder, const char *path, const char *problem) {
    ff_input_t input = input_at(finder, path, "");
    input.problem = keep(finder, problem);
    add(finder, input);
}

static const char *output_for(const finder_t *finder, const char *name) {
    if (!finder->search.output_folder)
        return NULL;
    g_autofree char *path = g_build_filename(finder->search.output_folder, name, NULL);
    return keep(finder, path);
}

static void add_stages(const finder_t *finder, ff_input_t input, const char *relative) {
    for (input.stage = 0; input.stage < FF_STAGE_COUNT; input.stage++) {
        if (finder->search.has_stage && input.stage != finder->search.stage)
            continue;
        g_autofree char *suffix = g_strdup_printf(".%s.mir", ff_stage_name(input.stage));
        g_autofree char *name = g_strdup_printf("%.*s%s", (int)ff_file_name(relative).stem_length, relative,
                                                finder->search.ir_suffix ? finder->search.ir_suffix : suffix);
        input.output = output_for(finder, name);
        add(finder, input);
        input.continues = true;
    }
}

static void add_members(const finder_t *finder, ff_input_t input) {
    g_autoptr(GError) error = NULL;
    ff_pack_place_t *members = NULL;
    ff_pack_list(input.path, &members, &error);
    FF_EACH (member, members) {
        input.member = *member;
        input.size = member->size;
        add(finder, input);
    }
    arrfree(members);
    if (error)
        add_problem(finder, input.path, error->message);
}

static void add_file(const finder_t *finder, ff_input_t input, const char *relative,
                     const struct stat *status) {
    input.size = (uint64_t)status->st_size;
    input.id = id_of(status);
    bool is_compressed_pack =
        input.content == FF_CONTENT_PACK && relative[ff_file_name(relative).plain_length];
    if (input.content == FF_CONTENT_UNKNOWN || finder->search.only_mir || is_compressed_pack)
        input.content = FF_CONTENT_MIR;
    if (input.content == FF_CONTENT_IR) {
        add_stages(finder, input, relative);
    } else if (input.content == FF_CONTENT_PACK) {
        add_members(finder, input);
    } else {
        g_autofree char *name = g_strndup(relative, ff_file_name(relative).plain_length);
        input.output = output_for(finder, name);
        add(finder, input);
    }
}

static int is_child(const struct dirent *entry) {
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool is_wanted(const finder_t *finder, const char *name) {
    ff_content_t content = ff_file_name(name).content;
    return finder->search.only_mir ? content == FF_CONTENT_MIR : content != FF_CONTENT_UNKNOWN;
}

/* NOLINTNEXTLINE(misc-no-recursion): the longest path that the system accepts bounds the depth. */
static void search_folder(const finder_t *finder, const char *folder, const char *below_root,
                          const barrier_t *barrier) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_child, by_name);
    if (count < 0)
        add_problem(finder, folder, g_strerror(errno));
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(folder, entries[i]->d_name, NULL);
        g_autofree char *relative = g_build_filename(below_root, entries[i]->d_name, NULL);
        bool wanted = is_wanted(finder, path);
        struct stat status;
        if (stat(path, &status) != 0) {
            bool is_broken_link = errno == ENOENT || errno == ELOOP;
            if (wanted || !is_broken_link)
                add_problem(finder, path, g_strerror(errno));
        } else if (S_ISDIR(status.st_mode)) {
            if (!is_barred(barrier, id_of(&status)))
                search_folder(finder, path, relative, &(barrier_t){id_of(&status), barrier});
        } else if (wanted && S_ISREG(status.st_mode)) {
            add_file(finder, input_at(finder, path, relative), relative, &status);
        } else if (wanted) {
            add_problem(finder, path, "not a regular file");
        }
        free(entries[i]);
    }
    free(entries);
}

static bool starts_with(GBytes *bytes, const char *start) {
    const void *data = g_bytes_get_region(bytes, 1, 0, strlen(start));
    return data && memcmp(data, start, strlen(start)) == 0;
}

/* It has no name to go by, and four stages cannot each read it. */
static bool add_standard_input(const finder_t *finder, GError **error) {
    if (finder->inputs->standard_input)
        return FF_FAIL(error, FF_ERROR_USAGE, "standard input can be read only once");
    ff_input_t input = input_at(finder, "-", "stdin.mir");
    g_autoptr(GBytes) stored = ff_file_read("-", error);
    if (!stored)
        return false;
    /* What cannot be expanded fails when it is loaded, as a file does. */
    GBytes *plain = ff_expand(stored, NULL);
    input.bytes = finder->inputs->standard_input = plain ? plain : g_steal_pointer(&stored);
    if (starts_with(input.bytes, "; ModuleID") || starts_with(input.bytes, FF_BITCODE_MAGIC))
        input.content = FF_CONTENT_IR;
    struct stat status = {0};
    fstat(STDIN_FILENO, &status);
    status.st_size = (off_t)g_bytes_get_size(input.bytes);
    add_file(finder, input, "stdin.mir", &status);
    return true;
}

static bool add_argument(ff_inputs_t *inputs, const char *path, ff_search_t search, GError **error) {
    g_autofree char *parent = g_path_get_dirname(path);
    finder_t finder = {inputs, search, parent};
    struct stat status;
    if (g_str_equal(path, "-"))
        return add_standard_input(&finder, error);
    if (stat(path, &status) != 0) {
        add_problem(&finder, path, g_strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        barrier_t outputs = {0};
        struct stat output_status;
        if (search.output_folder && stat(search.output_folder, &output_status) == 0)
            outputs.id = id_of(&output_status);
        finder.root = path;
        search_folder(&finder, path, "", &(barrier_t){id_of(&status), &outputs});
    } else {
        g_autofree char *name = g_path_get_basename(path);
        ff_input_t input = input_at(&finder, path, name);
        if (input.content == FF_CONTENT_UNKNOWN && S_ISREG(status.st_mode) && ff_pack_is_one(path))
            input.content = FF_CONTENT_PACK;
        add_file(&finder, input, name, &status);
    }
    return true;
}

/* Whether the output is the input's own entry in its folder, and not merely a link to the same file. */
static bool is_in_place(const ff_input_t *input) {
    const char *paths[] = {input->path, input->output};
    ff_file_id_t folders[G_N_ELEMENTS(paths)];
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *folder = g_path_get_dirname(paths[i]);
        struct stat status;
        if (stat(folder, &status) != 0)
            return false;
        folders[i] = id_of(&status);
    }
    return ff_file_id_equal(&folders[0], &folders[1]) && g_str_equal(basename(paths[0]), basename(paths[1]));
}

/* Otherwise one thread would read what another is writing. */
static void drop_second_names(ff_inputs_t *inputs) {
    g_autoptr(GHashTable) first_names = g_hash_table_new_full(id_hash, ff_file_id_equal, g_free, NULL);
    size_t kept = 0;
    FF_EACH (input, inputs->files) {
        if (input->output && is_in_place(input) &&
            !g_hash_table_add(first_names, g_memdup2(&input->id, sizeof input->id)))
            inputs->bytes -= input->size;
        else
            inputs->files[kept++] = *input;
    }
    arrsetlen(inputs->files, kept);
}

static bool check_outputs(ff_inputs_t *inputs, GError **error) {
    drop_second_names(inputs);
    g_autoptr(GHashTable) by_id = g_hash_table_new(id_hash, ff_file_id_equal);
    g_autoptr(GHashTable) by_target = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FF_EACH (input, inputs->files)
        g_hash_table_insert(by_id, &input->id, (void *)input->path);
    FF_EACH (input, inputs->files) {
        if (input->content == FF_CONTENT_PACK && !input->problem)
            return FF_FAIL(error, FF_ERROR_USAGE, "%s is a pack, which holds no text for -o to rewrite",
                           input->path);
        if (!input->output)
            continue;
        struct stat status;
        bool is_file = stat(input->output, &status) == 0 && S_ISREG(status.st_mode);
        ff_file_id_t replaced = is_file ? id_of(&status) : (ff_file_id_t){0};
        const char *other = is_file ? g_hash_table_lookup(by_id, &replaced) : NULL;
        if (other && !is_in_place(input))
            return FF_FAIL(error, FF_ERROR_USAGE, "the output of %s would replace the input %s", input->path,
                           other);
        char *target = is_file
                           ? g_strdup_printf("%jx:%jx", (uintmax_t)replaced.device, (uintmax_t)replaced.inode)
                           : ff_link_target(input->output);
        other = g_hash_table_lookup(by_target, target);
        g_hash_table_insert(by_target, target, (void *)input->path);
        if (other)
            return FF_FAIL(error, FF_ERROR_USAGE, "%s and %s would both be written to %s", other, input->path,
                           input->output);
    }
    return true;
}

static bool check_something_is_readable(const ff_inputs_t *inputs, char *const *paths, bool only_mir,
                                        GError **error) {
    FF_EACH (input, inputs->files)
        if (!input->problem)
            return true;
    if (inputs->files)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot read: %s", inputs->files->path,
                       inputs->files->problem);
    return FF_FAIL(error, FF_ERROR_INPUT,
                   "there is no %s file under %s%s; for built files, use 'framefold scan'",
                   only_mir ? ".mir" : ".mir, .ll, .bc or " FF_PACK_SUFFIX, paths[0],
                   paths[1] ? " or the other folders" : "");
}

bool ff_inputs_find(ff_inputs_t *inputs, char *const *paths, ff_search_t search, GError **error) {
    inputs->strings = g_string_chunk_new(BUFSIZ);
    for (char *const *path = paths; *path; path++)
        if (!add_argument(inputs, *path, search, error))
            return false;
    ff_modules_tell_apart(inputs);
    return check_something_is_readable(inputs, paths, search.only_mir, error) &&
           (!search.output_folder || check_outputs(inputs, error));
}

const ff_input_t *ff_inputs_first(const ff_inputs_t *inputs, ff_content_t content) {
    FF_EACH (input, inputs->files)
        if (input->content == content && !input->problem)
            return input;
    return NULL;
}

void ff_inputs_clear(ff_inputs_t *inputs) {
    arrfree(inputs->files);
    g_clear_pointer(&inputs->strings, g_string_chunk_free);
    g_clear_pointer(&inputs->standard_input, g_bytes_unref);
}

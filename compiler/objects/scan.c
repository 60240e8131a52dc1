#include "compiler/objects/scan.h"

#include "compiler/objects/contents.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const ff_scan_visitor_t *visitor;
    GHashTable *visited; /* the device and inode of each file and folder */
    GHashTable *counts;  /* how often each ff_function_id_t came */
    size_t reports;      /* kernels and errors, of the path that was given */

    /* Of the file that is being read. */
    const char *path, *module, *corpus;
    ff_contents_t contents;
} scan_t;

static guint hash_id(gconstpointer id) {
    return (guint)ff_little_endian(((const ff_function_id_t *)id)->function, sizeof(guint)) ^
           (guint)ff_little_endian(((const ff_function_id_t *)id)->module, sizeof(guint));
}

static gboolean equal_ids(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ff_function_id_t)) == 0;
}

static scan_t scan_begin(const ff_scan_visitor_t *visitor) {
    return (scan_t){.visitor = visitor,
                    .visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .counts = g_hash_table_new_full(hash_id, equal_ids, g_free, NULL)};
}

static void scan_clear(scan_t *scan) {
    g_hash_table_unref(scan->visited);
    g_hash_table_unref(scan->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan_t, scan_clear)

static void fail(scan_t *scan, const char *path, const char *cause) {
    g_autoptr(GError) error = g_error_new(FF_ERROR, FF_ERROR_INPUT, "%s: %s", path, cause);
    scan->reports++;
    scan->visitor->error(error, scan->visitor->context);
}

static void report_if_empty(scan_t *scan, const char *path, const char *hint) {
    if (scan->reports)
        return;
    const ff_scan_visitor_t *visitor = scan->visitor;
    g_autoptr(GError) reason = g_error_new(FF_ERROR, FF_ERROR_INPUT, "%s: no GPU code with kernels%s%s", path,
                                           hint ? ": " : "", hint ? hint : "");
    (visitor->empty ? visitor->empty : visitor->error)(reason, visitor->context);
}

static char *with_member(const scan_t *scan, const char *path) {
    return scan->contents.member ? g_strdup_printf("%s(%s)", path, scan->contents.member) : g_strdup(path);
}

static void on_damage(const char *cause, void *context) {
    scan_t *scan = context;
    g_autofree char *file = with_member(scan, scan->path);
    fail(scan, file, cause);
}

/* Counting namesakes, and not translation units, keeps a module the same when other units come and go. */
static unsigned count_namesakes(scan_t *scan, const ff_entry_t *entry) {
    ff_function_id_t id = ff_entry_function_id(entry);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(scan->counts, &id)) + 1;
    g_hash_table_insert(scan->counts, g_memdup2(&id, sizeof id), GUINT_TO_POINTER(count));
    return count;
}

static bool on_kernel(ff_built_kernel_t *kernel, void *context, GError **error) {
    scan_t *scan = context;
    ff_entry_t *entry = &kernel->entry;
    g_autofree char *file = with_member(scan, scan->path);
    g_autofree char *module = with_member(scan, scan->module);
    kernel->file = file;
    entry->module = module;
    entry->corpus = scan->corpus;
    unsigned count = count_namesakes(scan, entry);
    g_autofree char *numbered = count > 1 ? g_strdup_printf("%s#%u", module, count) : NULL;
    entry->module = numbered ? numbered : module;
    entry->key = ff_digest(entry->stored, sizeof entry->stored);
    if (!ff_entry_check(entry, error))
        return false;
    scan->reports++;
    scan->visitor->kernel(kernel, scan->visitor->context);
    return true;
}

/* Gives a hint at why there may be no kernels, or NULL. */
static const char *read_bytes(scan_t *scan, const char *path, const char *module, ff_slice_t bytes) {
    scan->path = path;
    scan->module = module;
    scan->contents = (ff_contents_t){.found = on_kernel, .damaged = on_damage, .context = scan};
    ff_contents_search(&scan->contents, bytes);
    if (!scan->contents.hint && !ff_has_contents(bytes))
        return "it is not an ELF file, an archive or an offload bundle";
    return scan->contents.hint;
}

static const char *read_file(scan_t *scan, const char *path, const char *module) {
    g_autoptr(GError) error = NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail(scan, path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, &error);
    close(descriptor);
    if (!file) {
        fail(scan, path, error->message);
        return NULL;
    }
    ff_slice_t bytes = {(const uint8_t *)g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    return read_bytes(scan, path, module, bytes);
}

static bool is_first_visit(scan_t *scan, const struct stat *status) {
    return g_hash_table_add(scan->visited,
                            g_strdup_printf("%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_child(const struct dirent *entry) {
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
}

// NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it
static void read_folder(scan_t *scan, const char *folder, const char *below) {
    g_autofree struct dirent **children = NULL;
    int count = scandir(folder, &children, is_child, compare_names);
    if (count < 0)
        fail(scan, folder, g_strerror(errno));
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *child = children[i];
        g_autofree char *path = g_build_filename(folder, child->d_name, NULL);
        g_autofree char *module = g_build_filename(below, child->d_name, NULL);
        struct stat status;
        if (stat(path, &status) != 0) {
            if (errno != ENOENT && errno != ELOOP) /* a link to nothing hides no kernel */
                fail(scan, path, g_strerror(errno));
        } else if (S_ISDIR(status.st_mode) && is_first_visit(scan, &status)) {
            read_folder(scan, path, module);
        } else if (S_ISREG(status.st_mode) && is_first_visit(scan, &status)) {
            read_file(scan, path, module);
        }
    }
}

static char *corpus_of(const char *path, bool is_folder) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = is_folder ? g_strdup(absolute) : g_path_get_dirname(absolute);
    return g_path_get_basename(folder);
}

static void read_path(scan_t *scan, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        fail(scan, path, g_strerror(errno));
        return;
    }
    if (!is_first_visit(scan, &status))
        return;
    g_autofree char *corpus = corpus_of(path, S_ISDIR(status.st_mode));
    g_autofree char *name = g_path_get_basename(path);
    const char *hint = NULL;
    scan->corpus = corpus;
    scan->reports = 0;
    if (S_ISDIR(status.st_mode))
        read_folder(scan, path, "");
    else if (S_ISREG(status.st_mode))
        hint = read_file(scan, path, name);
    else
        fail(scan, path, "it is neither a regular file nor a folder");
    report_if_empty(scan, path, hint);
}

void ff_scan_paths(char *const *paths, const ff_scan_visitor_t *visitor) {
    g_auto(scan_t) scan = scan_begin(visitor);
    for (; *paths; paths++)
        read_path(&scan, *paths);
}

void ff_scan_path(const char *path, const ff_scan_visitor_t *visitor) {
    ff_scan_paths((char *[]){(char *)path, NULL}, visitor);
}

void ff_scan_bytes(const char *name, const void *data, size_t size, const ff_scan_visitor_t *visitor) {
    g_auto(scan_t) scan = scan_begin(visitor);
    g_autofree char *corpus = corpus_of(name, false);
    g_autofree char *module = g_path_get_basename(name);
    scan.corpus = corpus;
    report_if_empty(&scan, name, read_bytes(&scan, name, module, (ff_slice_t){data, size}));
}

bool ff_is_built(const void *data, size_t size) {
    return ff_has_contents((ff_slice_t){data, size});
}

bool ff_is_built_file(const char *path) {
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    uint8_t start[FF_BUILT_MAGIC_BYTES];
    ssize_t size = read(descriptor, start, sizeof start);
    close(descriptor);
    return size > 0 && ff_is_built(start, (size_t)size);
}

void ff_scan_ignore(G_GNUC_UNUSED const GError *error, G_GNUC_UNUSED void *context) {
}

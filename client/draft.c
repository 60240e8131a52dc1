#include "client/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 256 << 10, /* large enough for the kernel to take whole runs of pages */
    MOST_LINKS = 40,          /* as in Linux */
};

char *ff_link_target(const char *path) {
    char *target = g_strdup(path);
    for (int i = 0; i < MOST_LINKS; i++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return target;
}

static int open_beside_target(ff_draft_t *draft, mode_t mode) {
    draft->target = ff_link_target(draft->path);
    g_autofree char *folder = g_path_get_dirname(draft->target);
    return g_mkdir_with_parents(folder, 0777) == 0 ? ff_temporary_file(&draft->temporary, folder, (int)mode)
                                                   : -1;
}

/* Only root may give a file away, and some file systems have neither owners nor modes. */
static void take_after(int file, const struct stat *old) {
    G_GNUC_UNUSED bool is_owned =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    fchmod(file, old->st_mode & ACCESSPERMS);
}

static int open_file(ff_draft_t *draft, const struct stat *built) {
    struct stat old;
    bool exists = stat(draft->path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    /* /dev/stdout may lead to a file that has been removed, and so has no place to take. */
    if (exists && (!S_ISREG(old.st_mode) || old.st_nlink == 0))
        return open(draft->path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
    if (built || !exists)
        return open_beside_target(draft, built ? built->st_mode & ACCESSPERMS : DEFFILEMODE);
    draft->overwrites = old.st_nlink > 1;
    int file = open_beside_target(draft, S_IRUSR | S_IWUSR);
    if (file >= 0)
        take_after(file, &old);
    return file;
}

static void begin(ff_draft_t *draft, const char *path, const struct stat *built) {
    *draft = (ff_draft_t){.path = path, .buffer = g_malloc(BUFFER_BYTES)};
    int file = open_file(draft, built);
    draft->file = file < 0 ? NULL : fdopen(file, "wb");
    if (!draft->file || setvbuf(draft->file, draft->buffer, _IOFBF, BUFFER_BYTES) != 0)
        draft->failure = errno;
}

void ff_draft_open(ff_draft_t *draft, const char *path) {
    begin(draft, path, NULL);
}

void ff_draft_write(ff_draft_t *draft, const void *data, size_t size) {
    if (!draft->failure && size > 0 && fwrite_unlocked(data, 1, size, draft->file) != size)
        draft->failure = errno;
}

/* Room is reserved first, so that a full disk leaves the old content whole. */
static bool copy_over(int from, int to) {
    off_t size = lseek(from, 0, SEEK_END);
    if (size > 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
        return false;
    for (off_t done = 0; done < size;)
        if (sendfile(to, from, &done, (size_t)(size - done)) <= 0)
            return false;
    return ftruncate(to, size) == 0;
}

static int overwrite(void *context) {
    const ff_draft_t *draft = context;
    int target = open(draft->target, O_WRONLY | O_CLOEXEC);
    if (target < 0)
        return errno;
    int failure = copy_over(fileno(draft->file), target) ? 0 : errno;
    return close(target) == 0 ? failure : errno;
}

/* Gives an errno, or 0. */
static int finish(ff_draft_t *draft) {
    if (draft->overwrites)
        return fflush(draft->file) == 0 ? ff_uninterrupted(overwrite, draft) : errno;
    if (fclose(g_steal_pointer(&draft->file)) != 0)
        return errno;
    return !draft->target || rename(draft->temporary.path, draft->target) == 0 ? 0 : errno;
}

bool ff_draft_publish(ff_draft_t *draft, GError **error) {
    int failure = draft->failure ? draft->failure : finish(draft);
    return !failure ||
           FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot write: %s", draft->path, g_strerror(failure));
}

void ff_draft_clear(ff_draft_t *draft) {
    if (draft->file)
        fclose(draft->file);
    ff_temporary_clear(&draft->temporary);
    g_free(draft->buffer);
    g_free(draft->target);
}

bool ff_file_replace(const char *path, const GString *text, GError **error) {
    g_auto(ff_draft_t) draft = {0};
    ff_draft_open(&draft, path);
    ff_draft_write(&draft, text->str, text->len);
    return ff_draft_publish(&draft, error);
}

bool ff_file_install(const char *built, const char *path, GError **error) {
    struct stat status;
    if (stat(built, &status) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: the compiler wrote nothing", path);
    g_autoptr(GMappedFile) file = g_mapped_file_new(built, FALSE, error);
    if (!file)
        return false;
    g_auto(ff_draft_t) draft = {0};
    begin(&draft, path, &status);
    ff_draft_write(&draft, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return ff_draft_publish(&draft, error);
}

bool ff_output_spares(const char *output, const char *input, GError **error) {
    struct stat written;
    struct stat read;
    bool is_same = output && input && stat(output, &written) == 0 && S_ISREG(written.st_mode) &&
                   (g_str_equal(input, "-") ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
                   read.st_dev == written.st_dev && read.st_ino == written.st_ino;
    return !is_same ||
           FF_FAIL(error, FF_ERROR_USAGE, "the output %s would replace the input %s", output, input);
}

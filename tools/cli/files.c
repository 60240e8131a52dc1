#include "tools/cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MIN_BUFFER_BYTES = 4096,
};

/* NULL, with errno set, on failure. */
static GBytes *read_all(int file) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return NULL;
    size_t size = 0;
    size_t capacity = 0;
    g_autofree char *data = NULL;
    while (MAX(size, (size_t)status.st_size) <= FF_MAX_FILE_BYTES) {
        if (size == capacity) {
            /* The spare bytes let us see the end of a regular file without growing the buffer. */
            capacity = MIN(MAX(2 * size, (size_t)status.st_size + MIN_BUFFER_BYTES), FF_MAX_FILE_BYTES + 1);
            data = g_realloc(data, capacity);
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(file, data + size, capacity - size));
        if (count <= 0)
            return count == 0 ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
        size += (size_t)count;
    }
    errno = EFBIG;
    return NULL;
}

GBytes *ff_file_read(const char *path, GError **error) {
    int file = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    GBytes *bytes = file < 0 ? NULL : read_all(file);
    if (!bytes) {
        const char *cause = errno == EFBIG ? "a file must be smaller than 2 GiB" : g_strerror(errno);
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s: cannot read: %s", path, cause);
    }
    if (file >= 0)
        close(file);
    return bytes;
}

static bool write_and_close(int file, const GString *text) {
    size_t done = 0;
    while (done < text->len) {
        ssize_t count = TEMP_FAILURE_RETRY(write(file, text->str + done, text->len - done));
        if (count < 0)
            break;
        done += (size_t)count;
    }
    return close(file) == 0 && done == text->len;
}

bool ff_file_replace(const char *path, const GString *text, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(folder, ".framefold-XXXXXX", NULL);
    int file =
        g_mkdir_with_parents(folder, 0777) == 0 ? g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (file >= 0 && write_and_close(file, text) && rename(draft, path) == 0)
        return true;
    const char *cause = g_strerror(errno);
    if (file >= 0)
        unlink(draft);
    return FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot write: %s", path, cause);
}

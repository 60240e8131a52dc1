#include "client/input/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MIN_BUFFER_BYTES = 4096,
};

/* NULL, with errno set, on failure. */
static GBytes *read_to_end(int file) {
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
    GBytes *bytes = file < 0 ? NULL : read_to_end(file);
    if (!bytes) {
        const char *cause = errno == EFBIG ? "a file must be smaller than 2 GiB" : g_strerror(errno);
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s: cannot read: %s", path, cause);
    }
    if (file >= 0)
        close(file);
    return bytes;
}

char *ff_file_stamp(const struct stat *status) {
    return g_strdup_printf("%jd bytes at %jd.%09ld", (intmax_t)status->st_size,
                           (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

#include "client/input/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MIN_BUFFER_BYTES = 4096,
    DRAFT_BUFFER_BYTES = 256 << 10, /* large enough for the kernel to take whole runs of pages */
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

ff_draft_t ff_draft_open(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft_path = g_build_filename(folder, ".framefold-XXXXXX", NULL);
    int file =
        g_mkdir_with_parents(folder, 0777) == 0 ? g_mkstemp_full(draft_path, O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return (ff_draft_t){.path = path, .failure = errno};
    ff_draft_t draft = {path, g_steal_pointer(&draft_path), fdopen(file, "wb"), g_malloc(DRAFT_BUFFER_BYTES),
                        0};
    if (!draft.file || setvbuf(draft.file, draft.buffer, _IOFBF, DRAFT_BUFFER_BYTES) != 0)
        draft.failure = errno;
    return draft;
}

void ff_draft_write(ff_draft_t *draft, const void *data, size_t size) {
    if (!draft->failure && size > 0 && fwrite_unlocked(data, 1, size, draft->file) != size)
        draft->failure = errno;
}

bool ff_draft_publish(ff_draft_t *draft, GError **error) {
    if (!draft->failure &&
        (fclose(g_steal_pointer(&draft->file)) != 0 || rename(draft->draft_path, draft->path) != 0))
        draft->failure = errno;
    if (draft->failure)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot write: %s", draft->path,
                       g_strerror(draft->failure));
    g_clear_pointer(&draft->draft_path, g_free);
    return true;
}

void ff_draft_clear(ff_draft_t *draft) {
    if (draft->file)
        fclose(draft->file);
    g_free(draft->buffer);
    if (draft->draft_path)
        unlink(draft->draft_path);
    g_free(draft->draft_path);
}

bool ff_file_replace(const char *path, const GString *text, GError **error) {
    g_auto(ff_draft_t) draft = ff_draft_open(path);
    ff_draft_write(&draft, text->str, text->len);
    return ff_draft_publish(&draft, error);
}

#include "client/input/process.h"

#include "client/input/files.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    KEPT_COMPLAINT_BYTES = 1 << 20,
    LONGEST_MESSAGE = 500,
};

/* Input and output are files in memory, so that only standard error needs attention while it runs. */
typedef struct {
    int input;
    int output;
    int complaints[2];
} streams_t;

static void close_streams(streams_t *streams) {
    const int files[] = {streams->input, streams->output, streams->complaints[0], streams->complaints[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i] >= 0)
            close(files[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(streams_t, close_streams)

static bool open_streams(streams_t *streams, GBytes *input, GError **error) {
    size_t size = 0;
    const void *data = input ? g_bytes_get_data(input, &size) : "";
    streams->input = memfd_create("input", MFD_CLOEXEC);
    streams->output = memfd_create("output", MFD_CLOEXEC);
    if (streams->input < 0 || streams->output < 0 || pwrite(streams->input, data, size, 0) != (ssize_t)size ||
        pipe2(streams->complaints, O_CLOEXEC) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "cannot start a program: %s", g_strerror(errno));
    return true;
}

static void confine(G_GNUC_UNUSED void *context) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){FF_MAX_FILE_BYTES, FF_MAX_FILE_BYTES});
}

/* Reads until the program closes the pipe, as it does by ending. False if the deadline comes first. */
static bool listen_until(int pipe, int64_t deadline, GString *complaints) {
    for (int64_t left; (left = deadline - g_get_monotonic_time()) > 0;) {
        if (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, (int)(left / G_TIME_SPAN_MILLISECOND) + 1) <= 0)
            continue;
        char piece[BUFSIZ];
        ssize_t count = TEMP_FAILURE_RETRY(read(pipe, piece, sizeof piece));
        if (count <= 0)
            return true;
        if (complaints->len < KEPT_COMPLAINT_BYTES)
            g_string_append_len(complaints, piece, count);
    }
    return false;
}

/* A wrapper with 2>/dev/null closes the pipe and goes on, so this wait needs the deadline too. */
static bool reap_until(GPid child, int64_t deadline, int *status) {
    while (waitpid(child, status, WNOHANG) == 0) {
        if (g_get_monotonic_time() >= deadline)
            return false;
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

/* Warnings may come first, and a backtrace after. */
static char *main_complaint(const char *complaints) {
    g_auto(GStrv) lines = g_strsplit(complaints, "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, "error:") || strstr(*line, "ERROR:"))
            return g_strndup(*line, LONGEST_MESSAGE);
    return g_strndup(lines[0] ? lines[0] : "", LONGEST_MESSAGE);
}

static bool check_ending(const char *program, int status, const char *complaints, GError **error) {
    if (status == 0)
        return true;
    g_autofree char *complaint = main_complaint(complaints);
    if (WIFEXITED(status) && *complaint)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s", complaint);
    if (WIFEXITED(status))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s ended with status %d", program, WEXITSTATUS(status));
    return FF_FAIL(error, FF_ERROR_INPUT, "%s died (%s)%s%s", program, g_strsignal(WTERMSIG(status)),
                   *complaint ? ": " : "", complaint);
}

static bool run(char **command, streams_t *streams, uint32_t seconds, GError **error) {
    GPid child = 0;
    if (!g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, confine,
                                NULL, &child, streams->input, streams->output, streams->complaints[1], error))
        return false;
    close(g_steal_fd(&streams->complaints[1]));
    g_autoptr(GString) complaints = g_string_new(NULL);
    int64_t deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    int status = 0;
    if (listen_until(streams->complaints[0], deadline, complaints) && reap_until(child, deadline, &status))
        return check_ending(command[0], status, complaints->str, error);
    kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return FF_FAIL(error, FF_ERROR_INPUT, "%s timed out after %u s", command[0], seconds);
}

GBytes *ff_process_filter(char **command, GBytes *input, uint32_t seconds, GError **error) {
    g_auto(streams_t) streams = {-1, -1, {-1, -1}};
    if (!open_streams(&streams, input, error) || !run(command, &streams, seconds, error))
        return NULL;
    lseek(streams.output, 0, SEEK_SET);
    GBytes *output = ff_descriptor_read(streams.output);
    if (!output)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "cannot read what %s wrote: %s", command[0],
                    g_strerror(errno));
    return output;
}

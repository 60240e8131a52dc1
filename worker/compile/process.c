#include "worker/compile/process.h"

#include "proto/limits.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sysexits.h>

enum {
    LONGEST_MESSAGE = 500,
    CANCELLING_MS = 50,
};

/* Input and output are files in memory, so that only standard error needs attention while it runs. */
typedef struct {
    int input;
    int output;
    int messages[2];
} streams_t;

static void close_streams(streams_t *streams) {
    const int files[] = {streams->input, streams->output, streams->messages[0], streams->messages[1]};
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
        pipe2(streams->messages, O_CLOEXEC) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "cannot start a program: %s", g_strerror(errno));
    return true;
}

static void confine(void *context) {
    const ff_process_t *process = context;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){FF_MAX_FILE_BYTES, FF_MAX_FILE_BYTES});
    if (process->cpu_seconds) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){process->cpu_seconds, 2 * (rlim_t)process->cpu_seconds});
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    }
    if (process->memory_bytes)
        setrlimit(RLIMIT_DATA, &(struct rlimit){process->memory_bytes, process->memory_bytes});
}

/* Takes what comes within a moment. False once the program has closed the pipe, as it does by ending. */
static bool read_messages(int pipe, GString *messages) {
    if (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, CANCELLING_MS) <= 0)
        return true;
    char piece[BUFSIZ];
    ssize_t count = TEMP_FAILURE_RETRY(read(pipe, piece, sizeof piece));
    if (count > 0 && messages->len < FF_KEPT_MESSAGE_BYTES)
        g_string_append_len(messages, piece, count);
    return count > 0;
}

/* The pipe does not show the end: a wrapper may close it and go on, or leave a child that holds it. */
static bool await_end(ff_process_t *process, GPid child, int pipe, int *status) {
    int64_t deadline = g_get_monotonic_time() + process->seconds * G_TIME_SPAN_SECOND;
    while (!process->has_timed_out && !(process->is_cancelled && *process->is_cancelled)) {
        bool is_open = read_messages(pipe, process->messages);
        if (waitpid(child, status, WNOHANG) != 0) {
            while (is_open && process->messages->len < FF_KEPT_MESSAGE_BYTES &&
                   poll(&(struct pollfd){pipe, POLLIN, 0}, 1, 0) > 0)
                is_open = read_messages(pipe, process->messages);
            return true;
        }
        if (!is_open)
            g_usleep(G_TIME_SPAN_MILLISECOND);
        process->has_timed_out = g_get_monotonic_time() >= deadline;
    }
    return false;
}

/* Warnings may come first, and a backtrace after. */
static char *first_error_line(const char *messages) {
    g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, "error:") || strstr(*line, "ERROR:"))
            return g_strndup(*line, LONGEST_MESSAGE);
    return g_strndup(lines[0] ? lines[0] : "", LONGEST_MESSAGE);
}

static bool check_ending(const char *program, int status, const char *messages, GError **error) {
    if (status == 0)
        return true;
    g_autofree char *cause = first_error_line(messages);
    if (WIFEXITED(status) && *cause)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s", cause);
    if (WIFEXITED(status))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s ended with status %d", program, WEXITSTATUS(status));
    return FF_FAIL(error, FF_ERROR_INPUT, "%s died (%s)%s%s", program, g_strsignal(WTERMSIG(status)),
                   *cause ? ": " : "", cause);
}

/* Any other signal came from outside, and how much memory there is depends on the machine. */
static bool is_crash(int status, const char *messages) {
    static const int signals[] = {SIGABRT, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU};
    bool is_own = WIFEXITED(status) && WEXITSTATUS(status) == EX_SOFTWARE;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        is_own |= WIFSIGNALED(status) && WTERMSIG(status) == signals[i];
    return is_own && !strstr(messages, "out of memory");
}

static bool run(ff_process_t *process, streams_t *streams, GError **error) {
    GPid child = 0;
    if (!g_spawn_async_with_fds(process->folder, process->command, process->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, confine, process, &child,
                                streams->input, streams->output, streams->messages[1], error))
        return false;
    close(g_steal_fd(&streams->messages[1]));
    g_autofree char *name = g_path_get_basename(process->command[0]);
    int status = 0;
    if (await_end(process, child, streams->messages[0], &status)) {
        process->has_refused = WIFEXITED(status) && WEXITSTATUS(status) == 1;
        process->has_crashed = is_crash(status, process->messages->str);
        return check_ending(name, status, process->messages->str, error);
    }
    kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    if (!process->has_timed_out)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s was cancelled", name);
    return FF_FAIL(error, FF_ERROR_INPUT, "%s timed out after %u s", name, process->seconds);
}

bool ff_process_run(ff_process_t *process, GError **error) {
    process->messages = g_string_new(NULL);
    g_auto(streams_t) streams = {-1, -1, {-1, -1}};
    ff_slot_t slot = ff_slots_take(process->slots, process->is_cancelled);
    bool succeeded = open_streams(&streams, process->input, error) && run(process, &streams, error);
    ff_slots_give_back(process->slots, slot);
    if (!succeeded)
        return false;
    g_autoptr(GMappedFile) output = g_mapped_file_new_from_fd(streams.output, FALSE, error);
    process->output = output ? g_mapped_file_get_bytes(output) : NULL;
    return output != NULL;
}

void ff_process_clear(ff_process_t *process) {
    g_bytes_unref(process->output);
    if (process->messages)
        g_string_free(process->messages, TRUE);
}

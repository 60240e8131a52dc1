#include "compiler/plugin/child.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_END = 0,
    WRITE_END = 1,
    PIPE_BYTES = 1 << 20,
    MAX_OUTPUT_BYTES = 16 << 10,
    REAP_MICROSECONDS = 400 * 1000,
    REAP_STEP_MICROSECONDS = 200,
};

/* A build tree has it beside this library, and an installation in its folder of programs. */
static char *program_path(void) {
    static const char within_library = 0;
    Dl_info self = {0};
    dladdr(&within_library, &self);
    g_autofree char *folder = g_path_get_dirname(self.dli_fname);
    g_autofree char *beside = g_build_filename(folder, "framefold", NULL);
    if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&beside);
    return g_canonicalize_filename(FF_PROGRAMS_FROM_LIBRARIES "/framefold", folder);
}

/* Gives an errno, or 0. The child has its own process group, so that Ctrl-Z cannot stop it while it holds the
 * store's write lock. */
static int spawn(char *program, int input, int output, pid_t *child) {
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    bool is_ready = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO) == 0 &&
                    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) == 0 &&
                    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO) == 0 &&
                    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1) == 0;
    char *arguments[] = {program, "record", NULL};
    int failure = is_ready ? posix_spawn(child, program, &files, &attributes, arguments, environ) : ENOMEM;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static void close_end(int *end) {
    if (*end >= 0)
        close(*end);
    *end = -1;
}

/* Writes the input and reads the output until that ends. False if the deadline comes first. */
static bool exchange(GBytes *input, int *to_child, int from_child, GString *output, int64_t deadline) {
    size_t size = 0;
    const char *data = g_bytes_get_data(input, &size);
    fcntl(*to_child, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(*to_child, F_SETFL, O_NONBLOCK);
    for (size_t sent = 0;;) {
        /* Past the deadline we still take what has come: it may be this process that was stopped. */
        int64_t milliseconds = MAX(deadline - g_get_monotonic_time(), 0) / G_TIME_SPAN_MILLISECOND;
        struct pollfd ends[] = {{from_child, POLLIN, 0}, {*to_child, POLLOUT, 0}};
        poll(ends, G_N_ELEMENTS(ends), (int)milliseconds);
        if (ends[0].revents) {
            char text[MAX_OUTPUT_BYTES];
            ssize_t count = TEMP_FAILURE_RETRY(read(from_child, text, sizeof text));
            if (count <= 0 || g_string_append_len(output, text, count)->len > MAX_OUTPUT_BYTES)
                return true;
        } else if (milliseconds == 0) {
            return false;
        } else if (ends[1].revents) {
            ssize_t count = write(*to_child, data + sent, size - sent);
            sent += (size_t)MAX(count, 0);
            if (sent == size)
                close_end(to_child);
        }
    }
}

/* Gives its status. That is 0 if the compiler ignores SIGCHLD, or if even SIGKILL does not end the child, as
 * on a file system that hangs. */
static int reap(pid_t child) {
    int status = 0;
    int64_t deadline = g_get_monotonic_time() + REAP_MICROSECONDS;
    while (waitpid(child, &status, WNOHANG) == 0 && g_get_monotonic_time() < deadline) {
        kill(child, SIGKILL); /* one that is exiting keeps its status */
        g_usleep(REAP_STEP_MICROSECONDS);
    }
    return status;
}

static char *describe_ending(const char *program, bool is_in_time, int status) {
    if (!is_in_time)
        return g_strdup_printf("%s did not finish in time", program);
    if (WIFSIGNALED(status))
        return g_strdup_printf("%s was ended by signal %d", program, WTERMSIG(status));
    return g_strdup_printf("%s ended without an answer", program);
}

ff_child_reply_t ff_child_run(GBytes *input, int64_t deadline) {
    g_autofree char *program = program_path();
    GString *output = g_string_new(NULL);
    char *ending = NULL;
    /* We keep the reading end of its input open, so a child that dies cannot raise SIGPIPE here. */
    int to_child[2] = {-1, -1};
    int from_child[2] = {-1, -1};
    pid_t child = 0;
    int failure = pipe2(to_child, O_CLOEXEC) == 0 && pipe2(from_child, O_CLOEXEC) == 0
                      ? spawn(program, to_child[READ_END], from_child[WRITE_END], &child)
                      : errno;
    close_end(&from_child[WRITE_END]);
    if (failure) {
        ending = g_strdup_printf("cannot start %s: %s", program, strerror(failure));
    } else {
        bool is_in_time = exchange(input, &to_child[WRITE_END], from_child[READ_END], output, deadline);
        ending = describe_ending(program, is_in_time, reap(child));
    }
    close_end(&to_child[READ_END]);
    close_end(&to_child[WRITE_END]);
    close_end(&from_child[READ_END]);
    return (ff_child_reply_t){g_string_free(output, FALSE), ending};
}

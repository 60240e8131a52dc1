#include "cli/command.h"
#include "cli/crashes.h"
#include "cli/signals.h"
#include "cli/text.h"
#include "proto/recipe.h"
#include "worker/worker.h"

#include "proto/threads.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ADDRESS_SPACE_PER_HEAP = 1 << 30,
};

static const ff_command_t *const commands[] = {
    &ff_command_scan,   &ff_command_why,     &ff_command_compile, &ff_command_run,    &ff_command_lookup,
    &ff_command_check,  &ff_command_explain, &ff_command_pack,    &ff_command_broker, &ff_command_worker,
    &ff_command_status, &ff_command_stats,   &ff_command_diff,    &ff_command_export, &ff_command_import,
    &ff_command_label,  &ff_command_cache,   &ff_command_keygen,  &ff_command_record, &ff_command_cc,
};

static void print_help(FILE *out) {
    fputs("Usage: framefold COMMAND [OPTION...]\n\n"
          "Finds, gates and shrinks the scratch memory of AMD GPU kernels.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->purpose);
    fputs("\nExamples:\n"
          "  framefold scan build/                                    which kernels use scratch\n"
          "  framefold why kernel.ll                                  why, and what to try\n"
          "  framefold diff baseline.txt build/ --fail-on-growth 0    a gate for CI\n"
          "  FRAMEFOLD_TUNE=1 framefold-cc clang++-22 ...             compile with less scratch\n"
          "  framefold scan --help                                    a command's options\n"
          "  framefold --version\n\n"
          "Exit status: 0 all is well; 1 a file, function or check failed, or a lookup missed;\n"
          "2 wrong usage, or the work could not be done at all.\n",
          out);
}

static const ff_command_t *find_command(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static ff_exit_t run_command(const ff_command_t *command, char **arguments) {
    g_autoptr(GError) error = NULL;
    ff_exit_t status = command->run(arguments, &error);
    if (g_error_matches(error, FF_HELP, 0)) {
        puts(error->message);
        return FF_EXIT_OK;
    }
    if (error)
        ff_print_line(stderr, "framefold: %s", error->message);
    if (g_error_matches(error, FF_ERROR, FF_ERROR_USAGE))
        fprintf(stderr, "Try 'framefold %s --help'.\n", command->name);
    return status;
}

static ff_exit_t dispatch(char **arguments) {
    const char *name = arguments[0];
    if (!name) {
        print_help(stderr);
        return FF_EXIT_TROUBLE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        const ff_command_t *topic = arguments[1] ? find_command(arguments[1]) : NULL;
        if (topic)
            return run_command(topic, (char *[]){arguments[1], "--help", NULL});
        print_help(stdout);
        return FF_EXIT_OK;
    }
    if (g_str_equal(name, "--version")) {
        printf("framefold %s (algorithm version %d)\n", FF_VERSION, FF_ALGORITHM_VERSION);
        return FF_EXIT_OK;
    }
    const ff_command_t *command = find_command(name);
    if (command)
        return run_command(command, arguments);
    ff_print_line(stderr, "framefold: '%s' is not a command", name);
    fputs("Try 'framefold --help'.\n", stderr);
    return FF_EXIT_TROUBLE;
}

/* If one is closed, the next file gets its number, and with it our messages. Using it must still fail. */
static void occupy_standard_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    occupy_standard_streams();
    /* A parent may leave it ignored, and then nobody can learn how llc ended. */
    signal(SIGCHLD, SIG_DFL);
    /* Past a file size limit, a write should fail like any other. */
    signal(SIGXFSZ, SIG_IGN);
    ff_explain_crashes();
    ff_clean_up_on_signals();
    /* By default each thread reserves 64 MiB for a heap of its own. */
    if (ff_address_space() != UINT64_MAX)
        mallopt(M_ARENA_MAX,
                (int)CLAMP(ff_address_space() / ADDRESS_SPACE_PER_HEAP, 1, FF_MAX_WORKER_THREADS));
    ff_exit_t status = dispatch(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("framefold: cannot write to standard output\n", stderr);
        return FF_EXIT_TROUBLE;
    }
    return (int)status;
}

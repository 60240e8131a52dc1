// Preloaded into a program, this runs its main() once for each line of standard input, in a fork. A line
// holds the arguments, separated by tabs, and the answer on standard output is the wait status.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 256,
    MAX_SECONDS = 600
};

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);

static main_function *real_main;

static int run(char *line, char **environment) {
    char *argv[MAX_ARGUMENTS + 1] = {0};
    int argc = 0;
    for (char *word = strtok(line, "\t\n"); word && argc < MAX_ARGUMENTS; word = strtok(NULL, "\t\n"))
        argv[argc++] = word;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    alarm(MAX_SECONDS);
    return real_main(argc, argv, environment);
}

static int serve(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    unsetenv("LD_PRELOAD"); // what the program starts is no server
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        pid_t child = fork();
        if (child == 0)
            exit(run(line, environment));
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            break;
        dprintf(STDOUT_FILENO, "%d\n", status);
    }
    free(line);
    return 0;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's name
int __libc_start_main(main_function *program, int argc, char **argv, void *init, void *fini, void *loader,
                      void *stack) {
    real_main = program;
    start_function *start = NULL;
    *(void **)&start = dlsym(RTLD_NEXT, "__libc_start_main");
    return start(serve, argc, argv, init, fini, loader, stack);
}

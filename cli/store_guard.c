#include "cli/store_guard.h"

#include "cli/command.h"
#include "store/store.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static struct sigaction earlier_actions[NSIG];

static void say(const char *text) {
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, text, strlen(text));
}

static void handle(int number, siginfo_t *origin, G_GNUC_UNUSED void *context) {
    bool is_fault = origin->si_code > 0;
    const char *directory = is_fault || origin->si_pid == getpid() ? ff_store_blame_crash() : NULL;
    if (directory) {
        say("framefold: cannot use the store in ");
        say(directory);
        say(": data.mdb is damaged or truncated; remove it to start afresh\n");
        _exit(FF_EXIT_TROUBLE);
    }
    sigaction(number, &earlier_actions[number], NULL);
    if (!is_fault) /* a fault comes again by itself, with its address */
        raise(number);
}

void ff_guard_stores(void) {
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &earlier_actions[crashes[i]]);
}

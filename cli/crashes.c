#include "cli/crashes.h"

#include "cli/command.h"
#include "store/store.h"
#include "worker/compile/temporary.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SPARE_BYTES = 32 << 20, /* more than a thread's stack, or a step by which the heap grows */
};

static struct sigaction earlier_actions[NSIG];

static void say(const char *text) {
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, text, strlen(text));
}

/* Of several threads that come here, one speaks and the others wait for the end. */
G_GNUC_NORETURN static void give_up(const char *first, const char *second, const char *third) {
    ff_temporaries_abandon();
    say(first);
    say(second);
    say(third);
    _exit(FF_EXIT_TROUBLE);
}

G_GNUC_NORETURN static void blame_limits(void) {
    give_up("framefold: out of memory or threads; ", "try a smaller -j, or raise `ulimit -v` or `ulimit -u`",
            "\n");
}

/* Libraries abort when an allocation fails, or use the NULL. */
static bool is_out_of_memory(void) {
    if (errno == ENOMEM)
        return true;
    void *spare = mmap(NULL, SPARE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return spare == MAP_FAILED || munmap(spare, SPARE_BYTES) != 0;
}

static void on_log(const char *domain, GLogLevelFlags level, const char *message, void *context) {
    if ((level & G_LOG_LEVEL_ERROR) &&
        (strstr(message, "failed to allocate") || strstr(message, "creating thread")))
        blame_limits();
    g_log_default_handler(domain, level, message, context);
}

static void handle(int number, siginfo_t *origin, G_GNUC_UNUSED void *context) {
    bool is_fault = origin->si_code > 0;
    bool is_ours = is_fault || origin->si_pid == getpid();
    if (is_ours && is_out_of_memory())
        blame_limits();
    const char *directory = is_ours ? ff_store_blame_crash() : NULL;
    if (directory)
        give_up("framefold: cannot use the store in ", directory,
                ": data.mdb is damaged or truncated; remove it to start afresh\n");
    sigaction(number, &earlier_actions[number], NULL);
    if (!is_fault) /* a fault comes again by itself, with its address */
        raise(number);
}

void ff_explain_crashes(void) {
    g_log_set_default_handler(on_log, NULL);
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &earlier_actions[crashes[i]]);
}

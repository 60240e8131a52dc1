#include "cli/signals.h"

#include "worker/compile/temporary.h"

#include <signal.h>
#include <unistd.h>

static void (*stop_function)(void *server);
static void *stop_argument;

static void end(int number) {
    ff_temporaries_abandon();
    signal(number, SIG_DFL);
    raise(number);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    _exit(128 + number); /* the first process of a container is not ended by its own signals */
}

void ff_clean_up_on_signals(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction earlier;
        if (sigaction(endings[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
            sigaction(endings[i], &(struct sigaction){.sa_handler = end}, NULL);
    }
}

static void set_handler(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void handle(int number) {
    (void)number;
    set_handler(end);
    stop_function(stop_argument);
}

void ff_on_termination(void (*stop)(void *server), void *server) {
    if (stop) {
        stop_function = stop;
        stop_argument = server;
    }
    set_handler(stop ? handle : end);
}

#include "cli/signals.h"

#include <signal.h>
#include <stddef.h>

static void (*stop_function)(void *server);
static void *stop_argument;

static void set_handler(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void handle(int number) {
    (void)number;
    set_handler(SIG_DFL);
    stop_function(stop_argument);
}

void ff_on_termination(void (*stop)(void *server), void *server) {
    if (stop) {
        stop_function = stop;
        stop_argument = server;
    }
    set_handler(stop ? handle : SIG_DFL);
}

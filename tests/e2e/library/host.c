/* A program that treats libframefold as hosts do. Usage: library-host SCENE FILE.mir */
#include "client/library/framefold.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path;
static framefold_client_t *client;

static void submit(void) {
    g_autofree char *mir = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &mir, &size, NULL));
    framefold_reply_t *reply = framefold_submit(client, path, mir, size, NULL);
    g_assert_true(reply && framefold_reply_function(reply, 0)->status == FRAMEFOLD_OK);
    framefold_reply_destroy(reply);
}

static void start(void) {
    client = framefold_client_new(NULL, NULL);
    g_assert_nonnull(client);
    submit();
}

static void stop(void) {
    framefold_client_destroy(client);
}

static void submit_and_stop(void) {
    submit();
    stop();
    framefold_client_destroy(framefold_client_new(NULL, NULL));
}

/* As the destructor of a static object does. */
static void stop_during_exit(void) {
    atexit(submit_and_stop);
    start();
}

/* libzmq draws a few numbers, but they stay those of our seed. */
static void keep_seed(void) {
    srandom(1);
    start();
    stop();
    long next = random();
    srandom(1);
    for (int drawn = 0; random() != next; drawn++)
        g_assert_true(drawn < 100);
}

static void wait_for_signal(void) {
    start();
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGTERM);
    submit();
    g_assert_true(sigwaitinfo(&wanted, NULL) == SIGTERM);
    stop();
}

static void start_anew_in_child(void) {
    start();
    stop();
    if (fork() == 0) {
        start();
        raise(SIGTERM);
        _exit(0);
    }
    int status = 0;
    wait(&status);
    g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static void start_too_many(void) {
    g_autoptr(GPtrArray) clients = g_ptr_array_new_with_free_func((GDestroyNotify)framefold_client_destroy);
    g_autofree char *error = NULL;
    while ((client = framefold_client_new(NULL, &error)))
        g_ptr_array_add(clients, client);
    puts(error);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"never-stop", start},        {"stop-during-exit", stop_during_exit}, {"seed", keep_seed},
        {"sigwait", wait_for_signal}, {"fork", start_anew_in_child},          {"too-many", start_too_many},
    };
    for (size_t i = 0; argc == 3 && i < G_N_ELEMENTS(scenes); i++) {
        if (g_str_equal(argv[1], scenes[i].name)) {
            path = argv[2];
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}

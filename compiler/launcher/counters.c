#include "compiler/launcher/counters.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "launcher-1.counts"

enum {
    LOCK_TRIES = 20, /* its holder may be stopped, and no compile waits for a count */
    LOCK_MICROSECONDS = 100,
};

const ff_counter_info_t ff_counters[FF_COUNTER_COUNT] = {
    [FF_COUNTER_SERVED] = {"served", "served"},
    [FF_COUNTER_HITS] = {"hits", "unit hits"},
    [FF_COUNTER_MISSES] = {"misses", "unit misses"},
    [FF_COUNTER_NO_DEVICE_CODE] = {"no_device_code", "it compiles no AMDGPU code"},
    [FF_COUNTER_NO_OBJECT] = {"no_object", "it makes no object file, or keeps other files too"},
    [FF_COUNTER_LINKED_AS_IR] = {"linked_as_ir", "its device code is linked as IR"},
    [FF_COUNTER_UNKNOWN_DRIVER] = {"unknown_driver", "its compiler or one of its steps is unknown"},
    [FF_COUNTER_UNKNOWN_OPTION] = {"unknown_option", "it has an option that a unit cannot take"},
    [FF_COUNTER_MESSAGE] = {"message", "the compiler has an error, or a message about a unit"},
    [FF_COUNTER_FAULT] = {"fault", "framefold failed"},
};

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* As ff_store_directory() finds it. */
static int open_store(void) {
    char path[PATH_MAX];
    if (variable("FRAMEFOLD_STORE"))
        snprintf(path, sizeof path, "%s", variable("FRAMEFOLD_STORE"));
    else if (variable("XDG_CACHE_HOME"))
        snprintf(path, sizeof path, "%s/framefold", variable("XDG_CACHE_HOME"));
    else if (variable("HOME"))
        snprintf(path, sizeof path, "%s/.cache/framefold", variable("HOME"));
    else
        return -1;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    mkdir(path, 0777);
    return open(path, O_DIRECTORY | O_CLOEXEC);
}

void ff_counter_add(ff_counter_t counter, uint64_t amount) {
    int store = open_store();
    int file = openat(store, FILE_NAME, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    for (int i = 0; file >= 0 && i < LOCK_TRIES && flock(file, LOCK_EX | LOCK_NB) != 0; i++)
        usleep(LOCK_MICROSECONDS);
    uint64_t count = 0;
    off_t place = (off_t)(counter * sizeof count);
    if (pread(file, &count, sizeof count, place) >= 0) {
        count += amount;
        (void)!pwrite(file, &count, sizeof count, place);
    }
    close(file);
    close(store);
}

void ff_counters_read(const char *store, uint64_t counts[FF_COUNTER_COUNT]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FILE_NAME, store);
    memset(counts, 0, FF_COUNTER_COUNT * sizeof *counts);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    (void)!read(file, counts, FF_COUNTER_COUNT * sizeof *counts);
    close(file);
}

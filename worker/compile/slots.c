#include "worker/compile/slots.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RETRY_MS = 20,
};

struct ff_slots {
    GAsyncQueue *own; /* holds an item while our own slot is free */
    int jobserver;    /* or -1 */
    unsigned locks;
};

/* The pipe is opened anew, since not blocking on the inherited one would change it for Make too. Make closes
 * it for a recipe without `+`, and its number may then be another file's. */
static int open_jobserver(void) {
    static const char option[] = "--jobserver-auth=";
    const char *flags = g_getenv("MAKEFLAGS");
    const char *found = flags ? g_strrstr(flags, option) : NULL;
    if (!found)
        return -1;
    g_autofree char *value = g_strndup(found + strlen(option), strcspn(found + strlen(option), " "));
    g_autofree char *path = g_str_has_prefix(value, "fifo:")
                                ? g_strdup(value + strlen("fifo:"))
                                : g_strconcat("/proc/self/fd/", g_strdelimit(value, ",", '\0'), NULL);
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)
                                                                : -1;
}

ff_slots_t *ff_slots_new(unsigned processors) {
    ff_slots_t slots = {g_async_queue_new(), open_jobserver(), processors - 1};
    g_async_queue_push(slots.own, slots.own);
    return g_memdup2(&slots, sizeof slots);
}

void ff_slots_destroy(ff_slots_t *slots) {
    if (slots->jobserver >= 0)
        close(slots->jobserver);
    g_async_queue_unref(slots->own);
    g_free(slots);
}

static ff_slot_t try_to_borrow(const ff_slots_t *slots) {
    char token = 0;
    if (slots->jobserver >= 0)
        return read(slots->jobserver, &token, 1) == 1 ? (ff_slot_t){FF_SLOT_TOKEN, .token = token}
                                                      : (ff_slot_t){0};
    for (unsigned i = 0; i < slots->locks; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/framefold-slot-%s-%u", g_get_user_runtime_dir(), g_get_host_name(), i);
        int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
            return (ff_slot_t){FF_SLOT_LOCK, .lock = lock};
        if (lock >= 0)
            close(lock);
    }
    return (ff_slot_t){0};
}

ff_slot_t ff_slots_take(ff_slots_t *slots, const atomic_bool *is_cancelled) {
    ff_slot_t slot = {0};
    for (uint64_t wait = 0; slots && slot.kind == FF_SLOT_NONE && !(is_cancelled && *is_cancelled);
         wait = RETRY_MS)
        slot = g_async_queue_timeout_pop(slots->own, wait * G_TIME_SPAN_MILLISECOND)
                   ? (ff_slot_t){.kind = FF_SLOT_OWN}
                   : try_to_borrow(slots);
    return slot;
}

void ff_slots_give_back(ff_slots_t *slots, ff_slot_t slot) {
    if (slot.kind == FF_SLOT_OWN)
        g_async_queue_push(slots->own, slots->own);
    else if (slot.kind == FF_SLOT_LOCK)
        close(slot.lock);
    else if (slot.kind == FF_SLOT_TOKEN && write(slots->jobserver, &slot.token, 1) != 1)
        g_warning("Make's jobserver did not take its token back");
}

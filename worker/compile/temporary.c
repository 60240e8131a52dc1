#include "worker/compile/temporary.h"

#include "worker/compile/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A signal handler may wait for this lock, since its holder takes no signal and needs no other lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue temporaries;
static _Atomic pid_t owner; /* a forked child has the list too */

static void take_lock(sigset_t *earlier) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, earlier);
    pthread_mutex_lock(&lock);
}

int ff_uninterrupted(int (*work)(void *context), void *context) {
    sigset_t earlier;
    owner = getpid();
    take_lock(&earlier);
    int result = work(context);
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return result;
}

typedef struct {
    ff_temporary_t *temporary;
    char *pattern;
    int mode; /* of a file */
    bool is_folder;
} wish_t;

static int make_and_list(void *context) {
    wish_t *wish = context;
    int result = wish->is_folder ? (mkdtemp(wish->pattern) ? 0 : -1)
                                 : g_mkstemp_full(wish->pattern, O_RDWR | O_CLOEXEC, wish->mode);
    if (result >= 0) {
        *wish->temporary = (ff_temporary_t){wish->pattern, {.data = wish->pattern}};
        g_queue_push_tail_link(&temporaries, &wish->temporary->link);
    }
    return result;
}

static int make(wish_t wish) {
    int result = ff_uninterrupted(make_and_list, &wish);
    if (result < 0)
        g_free(wish.pattern);
    return result;
}

int ff_temporary_file(ff_temporary_t *temporary, const char *folder, int mode) {
    return make((wish_t){temporary, g_build_filename(folder, ".framefold-XXXXXX", NULL), mode, false});
}

bool ff_temporary_folder(ff_temporary_t *temporary, const char *prefix, GError **error) {
    char *pattern = g_strdup_printf("%s/%s-XXXXXX", g_get_tmp_dir(), prefix);
    return make((wish_t){temporary, pattern, .is_folder = true}) == 0 ||
           FF_FAIL(error, FF_ERROR_INPUT, "cannot make a folder in %s: %s", g_get_tmp_dir(),
                   g_strerror(errno));
}

static int unlist(void *link) {
    g_queue_unlink(&temporaries, link);
    return 0;
}

void ff_temporary_clear(ff_temporary_t *temporary) {
    if (!temporary->path)
        return;
    ff_folder_remove(temporary->path);
    ff_uninterrupted(unlist, &temporary->link);
    g_clear_pointer(&temporary->path, g_free);
}

void ff_temporaries_abandon(void) {
    if (owner && owner != getpid())
        return;
    take_lock(NULL);
    for (const GList *link = temporaries.head; link; link = link->next)
        ff_folder_remove(link->data);
}

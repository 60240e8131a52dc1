/* Reading past the end of data.mdb is a SIGBUS, so a file that ends before its last page is refused. But LMDB
 * itself does not write last pages that a transaction freed again. Each commit therefore pads the file, and
 * until it has, an empty file `commit-N` says that transaction N may have left it short. */
#include "store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATA "data.mdb"
#define LOCK "lock.mdb"
#define SPARE "spare"
#define COPY "data.mdb.new"

/* Address space only: the file grows as it is written. */
#define MAX_MAP_BYTES ((size_t)256 << 30)

enum {
    MAX_TABLES = 32,
    MAX_READERS = 2048, /* a slot is held only while a transaction lasts */
    LOCK_BYTES = MAX_READERS * 64 + 4096,
    MIN_SPARE_BYTES = 128 << 10,
};

typedef struct {
    char name[32];
} marker_t;

static marker_t marker_of(size_t transaction) {
    marker_t marker;
    snprintf(marker.name, sizeof marker.name, "commit-%zu", transaction);
    return marker;
}

int ff_files_data(const ff_files_t *files) {
    int fd = -1;
    mdb_env_get_fd(files->env, &fd);
    return fd;
}

size_t ff_files_size(const ff_files_t *files) {
    struct stat file = {0};
    fstat(ff_files_data(files), &file);
    return (size_t)file.st_size;
}

int ff_files_check_present(const ff_files_t *files) {
    struct stat held;
    struct stat named;
    bool is_same = fstat(ff_files_data(files), &held) == 0 &&
                   fstatat(files->directory, DATA, &named, 0) == 0 && held.st_ino == named.st_ino;
    return is_same ? 0 : FF_STATUS_REMOVED;
}

/* Where the pages of the last transaction end. */
static size_t end_of_pages(const ff_files_t *files, size_t *transaction) {
    MDB_envinfo info;
    MDB_stat pages;
    mdb_env_info(files->env, &info);
    mdb_env_stat(files->env, &pages);
    *transaction = info.me_last_txnid;
    return (info.me_last_pgno + 1) * pages.ms_psize;
}

/* Finishes the last commit, whoever made it. A marker goes only after the padding, so it is looked at before
 * the length. */
static int settle(const ff_files_t *files) {
    size_t transaction = 0;
    size_t end = end_of_pages(files, &transaction);
    marker_t marker = marker_of(transaction);
    bool unfinished = faccessat(files->directory, marker.name, F_OK, 0) == 0;
    size_t size = ff_files_size(files);
    if (!unfinished)
        return size < end ? FF_STATUS_TRUNCATED : 0;
    if (size >= end || fallocate(ff_files_data(files), 0, (off_t)size, (off_t)(end - size)) == 0)
        unlinkat(files->directory, marker.name, 0);
    return 0;
}

int ff_files_commit(const ff_files_t *files, MDB_txn *txn) {
    int status = settle(files);
    if (status != 0) {
        mdb_txn_abort(txn);
        return status;
    }
    mknodat(files->directory, marker_of(mdb_txn_id(txn)).name, S_IFREG | 0666, 0);
    status = mdb_txn_commit(txn);
    settle(files);
    return status == 0 ? ff_files_check_present(files) : status;
}

void ff_files_keep_spare(const ff_files_t *files) {
    /* Clearing lists each freed page of 4096 bytes in 8, and this is twice that. */
    off_t bytes = MIN_SPARE_BYTES + (off_t)(ff_files_size(files) / 256);
    int fd = openat(files->directory, SPARE, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    if (lseek(fd, 0, SEEK_END) < bytes)
        fallocate(fd, 0, 0, bytes);
    close(fd);
}

void ff_files_release_spare(const ff_files_t *files) {
    unlinkat(files->directory, SPARE, 0);
}

static int lock(int fd, int operation, int64_t deadline) {
    for (; flock(fd, operation | LOCK_NB) != 0; g_usleep(1000))
        if (errno != EWOULDBLOCK || g_get_monotonic_time() >= deadline)
            return errno == EWOULDBLOCK ? FF_STATUS_LOCKED : errno;
    return 0;
}

static struct flock byte_of_pid(short type) {
    return (struct flock){.l_type = type, .l_start = getpid(), .l_len = 1};
}

/* LMDB tells its users apart by process id. Another may have ours: a process in another container, or a
 * second copy of this code in our process, whose locks would break as soon as we closed lock.mdb. */
static int claim_pid(const ff_files_t *files) {
    struct flock claim = byte_of_pid(F_RDLCK);
    struct flock rival = byte_of_pid(F_WRLCK);
    if (fcntl(files->directory, F_OFD_SETLK, &claim) != 0 ||
        fcntl(files->directory, F_OFD_GETLK, &rival) != 0)
        return errno;
    return rival.l_type == F_UNLCK ? 0 : FF_STATUS_PID_TAKEN;
}

/* Under `ulimit -v`, the file may grow by a quarter of the limit. */
static size_t map_size(const ff_files_t *files) {
    struct rlimit space = {.rlim_cur = RLIM_INFINITY};
    struct stat data = {0};
    getrlimit(RLIMIT_AS, &space);
    fstatat(files->directory, DATA, &data, 0);
    return MIN((size_t)data.st_size + space.rlim_cur / 4, MAX_MAP_BYTES);
}

static int reserve(int fd, off_t bytes) {
    return fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, bytes) != 0 && errno == ENOSPC ? ENOSPC : 0;
}

/* LMDB writes to lock.mdb through a mapping, which on a full disk is a SIGBUS unless the blocks are there. */
static int prepare_lock_file(const ff_files_t *files, bool alone) {
    int fd = openat(files->directory, LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    /* LMDB's own tools do not lock the directory, but they do lock this file. */
    struct flock holder = {.l_type = F_WRLCK};
    bool in_use = alone && fcntl(fd, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    int status = in_use ? FF_STATUS_IN_USE : reserve(fd, LOCK_BYTES);
    close(fd);
    return status;
}

/* The first process to open a store resets lock.mdb. If it is killed halfway, LMDB lets those that waited for
 * it use the half-made table. So processes open one at a time. */
static int open_in_turn(ff_files_t *files, const char *path, int64_t deadline) {
    int fd = openat(files->directory, DATA, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int status = lock(fd, LOCK_EX, deadline);
    if (status == 0) /* half a header would never open again */
        status = reserve(fd, 2 * sysconf(_SC_PAGESIZE));
    if (status == 0)
        status = mdb_env_create(&files->env);
    if (status == 0) {
        mdb_env_set_mapsize(files->env, map_size(files));
        mdb_env_set_maxdbs(files->env, MAX_TABLES);
        mdb_env_set_maxreaders(files->env, MAX_READERS);
        status = mdb_env_open(files->env, path, MDB_NOTLS, 0666);
    }
    if (status != 0 && files->env)
        mdb_env_close(g_steal_pointer(&files->env));
    flock(fd, LOCK_UN);
    close(fd);
    return status;
}

int ff_files_open(ff_files_t *files, const char *path, bool alone, int64_t deadline) {
    int status = lock(files->directory, alone ? LOCK_EX : LOCK_SH, deadline);
    if (status == 0)
        status = claim_pid(files);
    if (status == 0)
        status = prepare_lock_file(files, alone);
    if (status == 0)
        status = open_in_turn(files, path, deadline);
    if (status != 0)
        return alone && status == FF_STATUS_LOCKED ? FF_STATUS_IN_USE : status;
    fcntl(ff_files_data(files), F_SETFD, FD_CLOEXEC);
    return settle(files);
}

void ff_files_close(ff_files_t *files) {
    g_clear_pointer(&files->env, mdb_env_close);
    /* Closing would not release these while a forked child has the descriptor. */
    struct flock claim = byte_of_pid(F_UNLCK);
    fcntl(files->directory, F_OFD_SETLK, &claim);
    flock(files->directory, LOCK_UN);
    close(files->directory);
}

/* The copy keeps the owner and the mode, so that root may trim a service's store. */
static int write_copy(const ff_files_t *files, int copy) {
    struct stat original;
    if (fstat(ff_files_data(files), &original) != 0 || fchown(copy, original.st_uid, original.st_gid) != 0 ||
        fchmod(copy, original.st_mode) != 0)
        return errno;
    int status = mdb_env_copyfd2(files->env, copy, MDB_CP_COMPACT);
    return status == 0 && fsync(copy) != 0 ? errno : status;
}

int ff_files_compact(const ff_files_t *files) {
    /* What a failed commit left behind may be just the room that the copy needs. */
    size_t transaction = 0;
    if (ftruncate(ff_files_data(files), (off_t)end_of_pages(files, &transaction)) != 0)
        return errno;
    unlinkat(files->directory, marker_of(transaction + 1).name, 0);

    int copy = openat(files->directory, COPY, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (copy < 0)
        return errno;
    int status = write_copy(files, copy);
    close(copy);
    if (status == 0 && renameat(files->directory, COPY, files->directory, DATA) != 0)
        status = errno;
    if (status != 0)
        unlinkat(files->directory, COPY, 0);
    return status == 0 && fsync(files->directory) != 0 ? errno : status;
}

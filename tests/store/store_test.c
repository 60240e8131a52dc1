#include "tests/store/fixture.h"

#include "proto/limits.h"
#include "store/database.h"

#include <fcntl.h>
#include <lmdb.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(store, .init = scratch_create, .fini = scratch_remove, .timeout = 240);

static void expect_refusal(const char *directory, const char *cause) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(ff_store_open(directory, &error));
    cr_assert(g_error_matches(error, FF_ERROR, FF_ERROR_STORE));
    cr_assert(strstr(error->message, directory) && strstr(error->message, cause), "%s", error->message);
}

static void put_with_lmdb(const char *directory, const char *table_name, char *name, char *text) {
    MDB_env *env = NULL;
    MDB_txn *txn = NULL;
    MDB_dbi table = 0;
    cr_assert_eq(mdb_env_create(&env), 0);
    cr_assert_eq(mdb_env_set_maxdbs(env, 1), 0);
    cr_assert_eq(mdb_env_open(env, directory, 0, 0600), 0);
    cr_assert_eq(mdb_txn_begin(env, NULL, 0, &txn), 0);
    cr_assert_eq(mdb_dbi_open(txn, table_name, MDB_CREATE, &table), 0);
    cr_assert_eq(mdb_put(txn, table, &(MDB_val){strlen(name), name}, &(MDB_val){strlen(text), text}, 0), 0);
    cr_assert_eq(mdb_txn_commit(txn), 0);
    mdb_env_close(env);
}

Test(store, finds_records_at_once_and_after_reopening) {
    ff_store_t *store = open_store();
    put_range(store, 0, 3000);
    cr_assert_eq(count_range(store, 0, 3100), 3000);
    ff_store_destroy(store);

    g_autoptr(ff_store_t) reopened = open_store();
    cr_assert_eq(count_range(reopened, 0, 3100), 3000);
}

Test(store, an_empty_result_is_not_a_miss) {
    g_autoptr(ff_store_t) store = open_store();
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
    ff_digest_t key = key_of(0);
    ff_store_put(store, &key, empty);
    cr_assert(ff_store_flush(store, NULL));
    g_autoptr(GBytes) found = ff_store_get(store, &key);
    cr_assert(found && g_bytes_equal(found, empty));
}

Test(store, keeps_a_record_of_many_megabytes) {
    g_autoptr(ff_store_t) store = open_store();
    size_t size = 40 << 20;
    g_autoptr(GBytes) large = g_bytes_new_take(g_strnfill(size, 'x'), size);
    ff_digest_t key = key_of(0);
    ff_store_put(store, &key, large);
    cr_assert_eq(count_damaged(store), 0);
    g_autoptr(GBytes) found = ff_store_get(store, &key);
    cr_assert(found && g_bytes_equal(found, large));
}

Test(store, does_not_write_a_record_that_it_would_not_read) {
    g_autoptr(ff_store_t) store = open_store();
    g_autoptr(GBytes) huge = g_bytes_new_take(g_malloc0(FF_MAX_BODY_BYTES + 1), FF_MAX_BODY_BYTES + 1);
    ff_digest_t key = key_of(0);
    ff_store_put(store, &key, huge);
    put_range(store, 1, 3);
    cr_assert_eq(count_damaged(store), 0);
    cr_assert_eq(info_of(store).records, 2);
}

Test(store, is_known_by_its_directory_and_not_by_a_name) {
    g_autoptr(ff_store_t) first = open_store();
    put_range(first, 0, 10);
    cr_assert(ff_store_flush(first, NULL));
    cr_assert_eq(rename(store_path(), scratch_path("moved")), 0);
    g_autoptr(ff_store_t) moved = ff_store_open(scratch_path("moved"), NULL);
    cr_assert(moved && count_range(moved, 0, 10) == 10);
    g_autoptr(ff_store_t) fresh = open_store();
    cr_assert_eq(count_range(fresh, 0, 10), 0);
}

Test(store, is_refused_while_another_has_it_under_our_process_id) {
    fill(1);
    ff_files_t other = {.directory = open(store_path(), O_RDONLY)};
    cr_assert_eq(ff_files_open(&other, store_path(), false, 0), 0);
    expect_refusal(store_path(), "our process id");
    ff_files_close(&other);
    ff_store_destroy(open_store());
}

/* LMDB's users each hold a lock on this file. */
static bool others_hold_locks(void) {
    g_autofree char *path = g_build_filename(store_path(), "lock.mdb", NULL);
    int fd = open(path, O_RDWR);
    struct flock holder = {.l_type = F_WRLCK};
    cr_assert_eq(fcntl(fd, F_GETLK, &holder), 0);
    close(fd);
    return holder.l_type != F_UNLCK;
}

Test(store, a_forked_child_takes_locks_of_its_own) {
    ff_store_t *store = open_store();
    pid_t child = fork();
    if (child == 0)
        _exit(ff_store_open(store_path(), NULL) ? raise(SIGSTOP) : 1);
    cr_assert_eq(waitpid(child, NULL, WUNTRACED), child);
    ff_store_destroy(store);
    bool is_locked = others_hold_locks();
    g_autoptr(ff_store_t) reopened = ff_store_open(store_path(), NULL);
    kill(child, SIGKILL);
    cr_assert(is_locked && reopened);
}

Test(store, a_process_has_one_handle_for_a_directory) {
    ff_store_t *first = open_store();
    g_autoptr(ff_store_t) second = ff_store_open(scratch_path("a/../a/b/"), NULL);
    cr_assert_eq(first, second);
    put_range(first, 0, 10);
    ff_store_destroy(first);
    put_range(second, 10, 20);
    cr_assert_eq(count_range(second, 0, 20), 20);
    cr_assert_eq(info_of(second).records, 20);
}

static bool file_holds(const char *text) {
    g_autofree char *data = NULL;
    size_t size = 0;
    return g_file_get_contents(data_path(), &data, &size, NULL) && memmem(data, size, text, strlen(text));
}

Test(store, writes_unasked) {
    g_autoptr(ff_store_t) store = open_store();
    put_range(store, 0, 10);
    while (!file_holds("value 9:"))
        g_usleep(10000);
}

Test(store, a_memo_and_a_result_may_have_one_key) {
    ff_digest_t key = key_of(1);
    g_autoptr(GBytes) memo = value_of(2);
    g_autoptr(ff_store_t) store = open_store();
    ff_store_put_memo(store, &key, memo);
    cr_assert_null(ff_store_get(store, &key));
    cr_assert(ff_store_flush(store, NULL));
    cr_assert_null(ff_store_get(store, &key));
    put_range(store, 1, 2);
    cr_assert_eq(info_of(store).records, 2);
    g_autoptr(GBytes) found = ff_store_get_memo(store, &key);
    cr_assert(found && g_bytes_equal(found, memo) && count_range(store, 1, 2) == 1);
}

/* A child that stops with the write lock. */
static pid_t stop_a_writer(void) {
    pid_t child = fork();
    if (child == 0) {
        g_auto(ff_txn_t) txn = {0};
        _exit(ff_txn_write(&txn, open_store()) == 0 ? raise(SIGSTOP) : 1);
    }
    cr_assert_eq(waitpid(child, NULL, WUNTRACED), child);
    return child;
}

Test(store, drops_a_backlog_while_it_is_locked_and_recovers) {
    fill(10);
    pid_t child = stop_a_writer();
    ff_store_t *store = open_store();
    put_range(store, 10, 20000); /* more than the backlog */
    g_autoptr(GError) error = NULL;
    bool flushed = ff_store_flush(store, &error);
    ff_store_destroy(store);
    store = open_store();
    int hits = count_range(store, 0, 20000);
    kill(child, SIGKILL);
    cr_assert(!flushed && strstr(error->message, "locked") && hits == 10);
    do
        put_range(store, 10, 20);
    while (!ff_store_flush(store, NULL));
    cr_assert_eq(count_range(store, 0, 30), 20);
    ff_store_destroy(store);
}

Test(store, opens_empty_while_another_has_it_alone_and_recovers) {
    fill(10);
    int directory = open(store_path(), O_RDONLY);
    cr_assert_eq(flock(directory, LOCK_EX), 0);
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_not(ff_store_check_writes(store, NULL));
    cr_assert_eq(count_range(store, 0, 10), 0);
    close(directory);
    put_range(store, 10, 20);
    cr_assert(ff_store_flush(store, NULL));
    cr_assert_eq(count_range(store, 0, 20), 20);
}

Test(store, a_damaged_record_is_a_miss_and_is_replaced) {
    fill(20);
    flip_last_byte_of("value 7:", 8);
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_eq(count_range(store, 7, 8), 0);
    cr_assert_eq(count_range(store, 0, 20), 19);
    cr_assert_eq(count_damaged(store), 1);
    put_range(store, 7, 8);
    cr_assert(ff_store_flush(store, NULL));
    cr_assert_eq(count_range(store, 0, 20), 20);
    cr_assert_eq(count_damaged(store), 0);
}

Test(store, a_record_with_a_damaged_key_answers_for_no_other) {
    fill(1);
    ff_digest_t key = key_of(0);
    flip_last_byte_of(&key, sizeof key);
    key.bytes[FF_DIGEST_SIZE - 1] ^= 1;
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_null(ff_store_get(store, &key));
}

Test(store, refuses_a_truncated_file) {
    fill(100);
    struct stat file;
    cr_assert_eq(stat(data_path(), &file), 0);
    cr_assert_eq(truncate(data_path(), file.st_size - 1), 0);
    expect_refusal(store_path(), "truncated");
    cr_assert_eq(truncate(data_path(), file.st_size / 2), 0);
    expect_refusal(store_path(), "truncated");
    cr_assert_eq(truncate(data_path(), 100), 0);
    expect_refusal(store_path(), "damaged");
}

Test(store, refuses_what_is_not_its_own) {
    fill(1);
    put_with_lmdb(store_path(), "meta", "format", "2");
    expect_refusal(store_path(), "not version 1");
    put_with_lmdb(scratch_path("a"), "accounts", "alice", "12");
    expect_refusal(scratch_path("a"), "not framefold's");
    cr_assert(g_file_set_contents(scratch_path("data.mdb"), "some text", -1, NULL));
    expect_refusal(scratch_path(""), "not framefold's");
    expect_refusal(scratch_path("data.mdb/below"), "Not a directory");
}

Test(store, a_full_disk_is_reported_and_loses_nothing_older) {
    fill(20);
    g_autoptr(ff_store_t) store = open_store();
    signal(SIGXFSZ, SIG_IGN);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    put_range(store, 20, 1000);
    g_autoptr(GError) error = NULL;
    cr_assert_not(ff_store_flush(store, &error));
    cr_assert(g_error_matches(error, FF_ERROR, FF_ERROR_STORE));
    cr_assert_eq(count_range(store, 0, 20), 20);
    put_range(store, 20, 30);
    cr_assert(ff_store_flush(store, NULL));
    cr_assert_eq(count_range(store, 0, 30), 30);
    cr_assert_eq(count_damaged(store), 0);
}

static bool write_in_steps(int first, int end) {
    g_autoptr(ff_store_t) store = ff_store_open(store_path(), NULL);
    bool ok = store != NULL;
    for (int number = first; ok && number < end; number += 25) {
        put_range(store, number, number + 25);
        ok = ff_store_flush(store, NULL);
    }
    return ok;
}

Test(store, many_processes_create_and_write_one_store) {
    pid_t children[8];
    for (int i = 0; i < 8; i++) {
        children[i] = fork();
        if (children[i] == 0)
            _exit(!write_in_steps(i * 100, i * 100 + 200));
    }
    for (int i = 0; i < 8; i++) {
        int status = -1;
        cr_assert_eq(waitpid(children[i], &status, 0), children[i]);
        cr_assert_eq(status, 0);
    }
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_eq(count_range(store, 0, 900), 900);
}

/* Each step commits and evicts. Once the first is on disk, it writes a byte to `ready`. */
static void write_for_ever(int first, int ready) {
    ff_store_t *store = ff_store_open(store_path(), NULL);
    for (int number = first; store; number += 25) {
        put_range(store, number % 1000, number % 1000 + 25);
        if (!ff_store_flush(store, NULL) || (number == first && write(ready, "", 1) != 1))
            break;
    }
    _exit(1);
}

static void kill_busy_writers(GRand *random) {
    pid_t children[4];
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
        int ends[2];
        cr_assert_eq(pipe(ends), 0);
        int first = g_rand_int_range(random, 0, 1000);
        children[i] = fork();
        if (children[i] == 0)
            write_for_ever(first, ends[1]);
        close(ends[1]);
        cr_assert_eq(read(ends[0], &(char){0}, 1), 1);
        close(ends[0]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
        g_usleep(g_rand_int_range(random, 0, 10000));
        kill(children[i], SIGKILL);
        int status = 0;
        cr_assert_eq(waitpid(children[i], &status, 0), children[i]);
        cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "a writer ended with %#x", status);
    }
}

Test(store, survives_writers_that_are_killed_while_they_commit_and_evict) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    ff_store_t *store = open_store();
    cr_assert(ff_store_set_max_size(store, 1 << 20, NULL));
    for (int round = 0; round < 8; round++) {
        ff_store_destroy(store); /* LMDB's handles do not survive a fork */
        kill_busy_writers(random);
        store = open_store();
        cr_assert_eq(count_damaged(store), 0);
        cr_assert_eq((uint64_t)count_range(store, 0, 1025), info_of(store).records);
        cr_assert_gt(info_of(store).records, 50);
    }
    ff_store_destroy(store);
}

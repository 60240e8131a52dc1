#include "store/store.h"
#include "tests/store/scratch.h"

#include <criterion/criterion.h>
#include <lmdb.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(store, .init = scratch_create, .fini = scratch_remove, .timeout = 60);

static ff_store_t *open_store(void) {
    g_autoptr(GError) error = NULL;
    ff_store_t *store = ff_store_open(scratch_path("a/b"), &error);
    cr_assert_not_null(store, "%s", error ? error->message : "");
    return store;
}

static const char *data_path(void) {
    return scratch_path("a/b/data.mdb");
}

static ff_digest_t key_of(int number) {
    return ff_digest(&number, sizeof number);
}

/* Some fit in a page, and some need several. */
static GBytes *value_of(int number) {
    char *text = g_strdup_printf("value %d:%*s", number, number % 10 * 1000, "");
    return g_bytes_new_take(text, strlen(text));
}

static void put_range(ff_store_t *store, int first, int end) {
    for (int number = first; number < end; number++) {
        ff_digest_t key = key_of(number);
        g_autoptr(GBytes) value = value_of(number);
        ff_store_put(store, &key, value);
    }
}

/* How many are there. One that is there must be right. */
static int count_range(ff_store_t *store, int first, int end) {
    int count = 0;
    for (int number = first; number < end; number++) {
        ff_digest_t key = key_of(number);
        g_autoptr(GBytes) expected = value_of(number);
        g_autoptr(GBytes) found = ff_store_get(store, &key);
        if (found && !g_bytes_equal(found, expected))
            cr_assert_fail("record %d is wrong", number);
        count += found != NULL;
    }
    return count;
}

static void fill(int count) {
    g_autoptr(ff_store_t) store = open_store();
    put_range(store, 0, count);
}

static void expect_refusal(const char *directory, const char *cause) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(ff_store_open(directory, &error));
    cr_assert(g_error_matches(error, FF_ERROR, FF_ERROR_STORE));
    cr_assert(strstr(error->message, directory) && strstr(error->message, cause), "%s", error->message);
}

static void flip_last_byte_of(const void *pattern, size_t length) {
    g_autofree char *data = NULL;
    size_t size = 0;
    cr_assert(g_file_get_contents(data_path(), &data, &size, NULL));
    char *place = memmem(data, size, pattern, length);
    cr_assert_not_null(place);
    place[length - 1] ^= 1;
    cr_assert(g_file_set_contents(data_path(), data, (gssize)size, NULL));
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

Test(store, may_be_open_twice_in_one_process_and_writes_unasked) {
    g_autoptr(ff_store_t) reader = open_store();
    ff_store_t *writer = open_store();
    put_range(writer, 0, 10);
    while (count_range(reader, 0, 10) < 10)
        g_usleep(10000);
    ff_store_destroy(writer);
    cr_assert_eq(count_range(reader, 0, 10), 10);
}

Test(store, a_damaged_record_is_a_miss_and_is_replaced) {
    fill(20);
    flip_last_byte_of("value 7:", 8);
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_eq(count_range(store, 7, 8), 0);
    cr_assert_eq(count_range(store, 0, 20), 19);
    put_range(store, 7, 8);
    cr_assert(ff_store_flush(store, NULL));
    cr_assert_eq(count_range(store, 0, 20), 20);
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
    expect_refusal(scratch_path("a/b"), "truncated");
    cr_assert_eq(truncate(data_path(), file.st_size / 2), 0);
    expect_refusal(scratch_path("a/b"), "truncated");
    cr_assert_eq(truncate(data_path(), 100), 0);
    expect_refusal(scratch_path("a/b"), "damaged");
}

Test(store, refuses_what_is_not_its_own) {
    fill(1);
    put_with_lmdb(scratch_path("a/b"), "meta", "format", "2");
    expect_refusal(scratch_path("a/b"), "not version 1");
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
}

static bool write_in_steps(int first, int end) {
    g_autoptr(ff_store_t) store = ff_store_open(scratch_path("a/b"), NULL);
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

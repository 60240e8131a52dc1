#include "store/history.h"
#include "tests/store/fixture.h"

enum {
    CAP = 2 << 20,
};

TestSuite(eviction, .init = scratch_create, .fini = scratch_remove, .timeout = 240);

static ff_store_t *open_with_cap(uint64_t cap) {
    ff_store_t *store = open_store();
    cr_assert(ff_store_set_max_size(store, cap, NULL));
    return store;
}

static ff_miss_t explain(ff_store_t *store, int number) {
    return ff_store_explain_miss(store, &(ff_fingerprints_t){.key = key_of(number)});
}

static void put_bytes(ff_store_t *store, int number, size_t size) {
    ff_digest_t key = key_of(number);
    g_autoptr(GBytes) value = g_bytes_new_take(g_malloc0(size), size);
    ff_store_put(store, &key, value);
}

static bool has(ff_store_t *store, int number) {
    ff_digest_t key = key_of(number);
    g_autoptr(GBytes) value = ff_store_get(store, &key);
    return value != NULL;
}

Test(eviction, the_oldest_records_go_and_their_misses_say_so) {
    g_autoptr(ff_store_t) store = open_with_cap(CAP);
    put_range(store, 0, 1000);
    ff_store_info_t info = info_of(store);
    cr_assert(info.size <= CAP && info.size > CAP * 8 / 10, "the size is %zu", (size_t)info.size);
    /* A few records are put in the same microsecond. */
    int first_kept = 1000 - (int)info.records;
    cr_assert_eq(count_range(store, 0, first_kept - 10), 0);
    cr_assert_eq(count_range(store, first_kept + 10, 1000), 1000 - first_kept - 10);
    cr_assert_eq(explain(store, 0), FF_MISS_EVICTED);
    cr_assert_eq(explain(store, 1000), FF_MISS_NEW_FUNCTION);
}

Test(eviction, a_hit_in_a_run_that_stores_nothing_protects_a_record) {
    fill(300);
    ff_store_t *reader = open_store();
    cr_assert_eq(count_range(reader, 0, 50), 50);
    ff_store_destroy(reader);

    g_autoptr(ff_store_t) store = open_with_cap(CAP / 2);
    cr_assert_eq(count_range(store, 0, 50), 50);
    cr_assert_eq(count_range(store, 50, 100), 0);
}

static char *checksum_of_data(void) {
    g_autofree char *data = NULL;
    size_t size = 0;
    cr_assert(g_file_get_contents(data_path(), &data, &size, NULL));
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)data, size);
}

Test(eviction, hits_leave_the_database_alone_until_their_log_is_long) {
    fill(100);
    g_autofree char *before = checksum_of_data();
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_eq(count_range(store, 0, 100), 100);
    cr_assert(ff_store_flush(store, NULL));
    g_autofree char *after = checksum_of_data();
    cr_assert_str_eq(after, before);

    for (int i = 0; i < 7000; i++)
        has(store, 0);
    cr_assert(ff_store_flush(store, NULL));
    g_autofree char *at_last = checksum_of_data();
    cr_assert_str_neq(at_last, before);
}

Test(eviction, a_damaged_log_of_hits_does_no_harm) {
    fill(100);
    cr_assert(g_file_set_contents(scratch_path("a/b/uses.log"), "torn", -1, NULL));
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_eq(count_range(store, 0, 100), 100);
    cr_assert_eq(count_damaged(store), 0);
    cr_assert_not(g_file_test(scratch_path("a/b/uses.log"), G_FILE_TEST_EXISTS));
}

Test(eviction, a_record_too_large_for_the_cap_evicts_nothing) {
    g_autoptr(ff_store_t) store = open_with_cap(CAP);
    put_range(store, 0, 100);
    put_bytes(store, 100, CAP);
    cr_assert_eq(info_of(store).records, 100);
    cr_assert_eq(count_range(store, 0, 100), 100);
    cr_assert_eq(explain(store, 100), FF_MISS_EVICTED);
}

Test(eviction, replacing_a_record_does_not_count_it_twice) {
    fill(100);
    g_autoptr(ff_store_t) store = open_store();
    uint64_t size = info_of(store).size;
    put_range(store, 0, 100);
    cr_assert_eq(info_of(store).size, size);
}

/* Writes `times` the cap, without a pause. Of each `period` records one is of up to `large` bytes, and the
 * others of up to `small`. Hits keep old records all over the file. */
static void expect_file_within_twice_the_cap(uint64_t cap, int times, int small, int large, int period) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(ff_store_t) store = open_with_cap(cap);
    int number = 0;
    for (uint64_t written = 0; written < times * cap; number++) {
        size_t size = g_rand_int_range(random, 0, number % period == 0 ? large : small);
        put_bytes(store, number, size);
        ff_store_remember(store, &(ff_fingerprints_t){key_of(number), .body = number, .identity = number});
        written += size + 200;
        if (number % 10 == 0)
            has(store, g_rand_int_range(random, 0, number + 1));
    }
    ff_store_info_t info = info_of(store);
    cr_assert(info.size <= cap && info.size > cap / 3, "the size is %zu", (size_t)info.size);
    cr_assert(info.file_size <= 2 * cap, "the file has %zu bytes", (size_t)info.file_size);
    cr_assert_eq(count_damaged(store), 0);
}

Test(eviction, the_file_stays_within_twice_the_cap_under_small_records) {
    expect_file_within_twice_the_cap(4 << 20, 2, 1900, 1900, 1);
}

Test(eviction, the_file_stays_within_twice_the_cap_under_records_of_all_sizes) {
    expect_file_within_twice_the_cap(16 << 20, 4, 6000, 400000, 50);
}

Test(eviction, the_file_stays_within_twice_the_cap_under_huge_records) {
    expect_file_within_twice_the_cap(16 << 20, 8, 8000, 10 << 20, 500);
}

Test(eviction, the_file_stays_within_twice_the_cap_under_tiny_records) {
    expect_file_within_twice_the_cap(4 << 20, 2, 400, 400, 1);
}
Test(eviction, memos_and_results_go_in_one_order) {
    g_autoptr(ff_store_t) store = open_with_cap(CAP);
    g_autoptr(GBytes) memo = value_of(9);
    ff_digest_t old = key_of(-1);
    ff_digest_t used = key_of(-2);
    ff_store_put_memo(store, &old, memo);
    ff_store_put_memo(store, &used, memo);
    for (int number = 0; number < 1000; number += 100) {
        put_range(store, number, number + 100);
        cr_assert(ff_store_flush(store, NULL));
        g_autoptr(GBytes) found = ff_store_get_memo(store, &used);
        cr_assert_not_null(found);
    }
    cr_assert_null(ff_store_get_memo(store, &old));

    for (int number = 0; number < 300; number++)
        ff_store_put_memo(store, (ff_digest_t[]){key_of(2000 + number)}, memo);
    cr_assert_leq(info_of(store).size, CAP);
    cr_assert_eq(count_range(store, 0, 1000), 0);
    cr_assert(ff_store_clear(store, NULL) && info_of(store).size == 0 && info_of(store).records == 0);
}

Test(eviction, a_sample_finds_the_old_among_very_many_records) {
    g_autoptr(ff_store_t) store = open_store();
    for (int number = 0; number < 70000; number++)
        put_bytes(store, number, 100);
    uint64_t cap = info_of(store).size * 95 / 100;
    cr_assert(ff_store_set_max_size(store, cap, NULL));
    cr_assert_leq(info_of(store).size, cap);
    for (int number = 0; number < 5000; number++) {
        if (has(store, number) || !has(store, 69999 - number * 10))
            cr_assert_fail("step %d is out of order", number);
    }
}

Test(eviction, history_forgets_its_oldest_facts) {
    g_autoptr(ff_store_t) store = open_with_cap(CAP);
    for (int number = 0; number < 30000; number++) {
        ff_store_remember(store, &(ff_fingerprints_t){.key = key_of(number)});
        if (number % 2000 == 0)
            cr_assert(ff_store_flush(store, NULL));
    }
    cr_assert_lt(info_of(store).facts, 30000);
    cr_assert_eq(explain(store, 0), FF_MISS_NEW_FUNCTION);
    cr_assert_eq(explain(store, 29999), FF_MISS_EVICTED);
}

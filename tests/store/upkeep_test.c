#include "store/history.h"
#include "tests/store/fixture.h"

TestSuite(upkeep, .init = scratch_create, .fini = scratch_remove, .timeout = 240);

Test(upkeep, reads_sizes_as_people_write_them) {
    static const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {{"4096", 4096},    {"7b", 7},         {"20 KB", 20 << 10},          {"500M", 500 << 20},
                 {"1.5g", 3 << 29}, {"1GiB", 1 << 30}, {"128G", FF_LARGEST_MAX_SIZE}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        uint64_t bytes = 0;
        cr_assert(ff_size_parse(sizes[i].text, &bytes, NULL), "%s", sizes[i].text);
        cr_assert_eq(bytes, sizes[i].bytes, "%s", sizes[i].text);
    }
    static const char *const wrong[] = {"", "0", "-1M", "G", "1e9", "1,5G", "5X", "5M\n", "129G", "1T"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_not(ff_size_parse(wrong[i], &(uint64_t){0}, &error), "%s", wrong[i]);
        cr_assert(g_error_matches(error, FF_ERROR, FF_ERROR_USAGE));
    }
}

Test(upkeep, trim_removes_damaged_records_and_no_others) {
    fill(20);
    flip_last_byte_of("value 7:", 8);
    flip_last_byte_of("value 11:", 9);
    g_autoptr(ff_store_t) store = open_store();
    uint64_t size = info_of(store).size;
    cr_assert_eq(count_damaged(store), 2);
    cr_assert(ff_store_trim(store, NULL));
    cr_assert_eq(count_damaged(store), 0);
    cr_assert_eq(count_range(store, 0, 20), 18);
    cr_assert_lt(info_of(store).size, size);
}

Test(upkeep, a_wrong_count_of_pages_is_reported_and_never_freed) {
    fill(20);
    g_autofree char *data = NULL;
    size_t size = 0;
    cr_assert(g_file_get_contents(data_path(), &data, &size, NULL));
    char *payload = memmem(data, size, "value 9:", 8);
    cr_assert_not_null(payload);
    payload[-12]++; /* the count comes before the checksum */
    cr_assert(g_file_set_contents(data_path(), data, (gssize)size, NULL));

    g_autoptr(ff_store_t) store = open_store();
    cr_assert_not(ff_store_verify(store, &(uint64_t){0}, NULL));
    cr_assert_not(ff_store_trim(store, NULL));
    cr_assert_not(ff_store_clear(store, NULL));
    put_range(store, 9, 10);
    cr_assert_not(ff_store_flush(store, NULL));
    cr_assert_not(ff_store_set_max_size(store, 1, NULL));
    cr_assert_eq(count_range(store, 0, 20), 20);
}

Test(upkeep, clear_forgets_all_but_the_cap) {
    ff_store_t *first = open_store();
    cr_assert_eq(info_of(first).max_size, FF_DEFAULT_MAX_SIZE);
    cr_assert(ff_store_set_max_size(first, 1 << 20, NULL));
    put_range(first, 0, 500);
    cr_assert(ff_store_clear(first, NULL));
    ff_store_destroy(first);

    g_autoptr(ff_store_t) store = open_store();
    ff_store_info_t info = info_of(store);
    cr_assert(info.records == 0 && info.facts == 0 && info.size == 0);
    cr_assert_eq(info.max_size, 1 << 20);
    cr_assert_eq(ff_store_explain_miss(store, &(ff_fingerprints_t){.key = key_of(0)}), FF_MISS_NEW_FUNCTION);
}

Test(upkeep, compaction_needs_the_store_to_itself_and_keeps_the_records) {
    fill(1000);
    ff_store_t *user = open_store();
    cr_assert(ff_store_set_max_size(user, 1 << 20, NULL));
    ff_store_info_t before = info_of(user);
    g_autoptr(GError) error = NULL;
    cr_assert_not(ff_store_compact(store_path(), &error));
    cr_assert(strstr(error->message, "in use"), "%s", error->message);
    ff_store_destroy(user);

    cr_assert(ff_store_compact(store_path(), NULL));
    g_autoptr(ff_store_t) store = open_store();
    cr_assert_lt(info_of(store).file_size, before.file_size / 4);
    cr_assert_eq((uint64_t)count_range(store, 0, 1000), before.records);
    put_range(store, 0, 10);
    cr_assert_eq(count_damaged(store), 0);
    cr_assert_eq(count_range(store, 0, 10), 10);
}

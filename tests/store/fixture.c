#include "tests/store/fixture.h"

const char *store_path(void) {
    return scratch_path("a/b");
}

ff_store_t *open_store(void) {
    g_autoptr(GError) error = NULL;
    ff_store_t *store = ff_store_open(store_path(), &error);
    cr_assert_not_null(store, "%s", error ? error->message : "");
    return store;
}

const char *data_path(void) {
    return scratch_path("a/b/data.mdb");
}

ff_digest_t key_of(int number) {
    return ff_digest(&number, sizeof number);
}

GBytes *value_of(int number) {
    char *text = g_strdup_printf("value %d:%*s", number, number % 10 * 1000, "");
    return g_bytes_new_take(text, strlen(text));
}

void put_range(ff_store_t *store, int first, int end) {
    for (int number = first; number < end; number++) {
        ff_digest_t key = key_of(number);
        g_autoptr(GBytes) value = value_of(number);
        ff_store_put(store, &key, value);
    }
}

int count_range(ff_store_t *store, int first, int end) {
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

void fill(int count) {
    g_autoptr(ff_store_t) store = open_store();
    put_range(store, 0, count);
}

void flip_last_byte_of(const void *pattern, size_t length) {
    g_autofree char *data = NULL;
    size_t size = 0;
    cr_assert(g_file_get_contents(data_path(), &data, &size, NULL));
    char *place = memmem(data, size, pattern, length);
    cr_assert_not_null(place);
    place[length - 1] ^= 1;
    cr_assert(g_file_set_contents(data_path(), data, (gssize)size, NULL));
}

ff_store_info_t info_of(ff_store_t *store) {
    ff_store_info_t info;
    g_autoptr(GError) error = NULL;
    cr_assert(ff_store_info(store, &info, &error), "%s", error ? error->message : "");
    return info;
}

uint64_t count_damaged(ff_store_t *store) {
    uint64_t damaged = 0;
    g_autoptr(GError) error = NULL;
    cr_assert(ff_store_verify(store, &damaged, &error), "%s", error ? error->message : "");
    return damaged;
}
